import { Gauge, type Registry } from 'prom-client';

export interface Reading {
  readonly labels?: Record<string, string>;
  read(): Promise<number | bigint>;
}

/** A figure of the whole group, read at each scrape. One that cannot be read is left out, never stale. */
export function sharedGauge(
  registry: Registry,
  name: string,
  help: string,
  readings: () => readonly Reading[],
  labelNames: readonly string[] = [],
): void {
  const update = ({ labels = {}, ...reading }: Reading): Promise<void> =>
    reading.read().then(
      (value) => gauge.set(labels, Number(value)),
      () => gauge.remove(labels),
    );
  const gauge: Gauge = new Gauge({
    name,
    help,
    labelNames,
    registers: [registry],
    collect: async () => {
      await Promise.all(readings().map(update));
    },
  });
}
