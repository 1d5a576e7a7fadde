import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { runCli } from '../support/cli.js';
import { TestLedger } from '../support/test-ledger.js';

const PRINT_DIFFERENCES = `
  import { openDatabase } from './dist/resources.js';
  const database = await openDatabase(process.env, console);
  const { upQueries } = await database.writers.driver.createSchemaBuilder().log();
  console.log(JSON.stringify(upQueries.map(({ query }) => query)));
  await database.close();`;

test('the migrations build the tables that the entities describe', async () => {
  const ledger = await TestLedger.create();
  const differences = async () => {
    const options = { env: ledger.variables };
    const { stdout } = await promisify(execFile)(
      process.execPath,
      ['--input-type=module', '-e', PRINT_DIFFERENCES],
      options,
    );
    return JSON.parse(stdout);
  };
  try {
    expect(await differences()).not.toEqual([]);

    await runCli(['migrate'], ledger.variables);

    expect(await differences()).toEqual([]);
  } finally {
    await ledger.close();
  }
});
