import type { MigrationInterface, QueryRunner } from 'typeorm';

/** TypeORM orders migrations by the Unix milliseconds at the end of their names. */
export function sqlMigration(name: string, sql: string): new () => MigrationInterface {
  return class {
    readonly name = name;

    async up(runner: QueryRunner): Promise<void> {
      await runner.query(sql);
    }

    down(): Promise<void> {
      return Promise.reject(new Error('Migrations only go forward; restore a backup instead.'));
    }
  };
}
