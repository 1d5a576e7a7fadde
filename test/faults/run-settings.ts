import { randomInt } from 'node:crypto';

/** `npm test` makes the short run and `npm run test:faults` the long one. Variables change either. */
export function runSettings(variables = process.env) {
  const isLong = variables.FAULTS_RUN === 'long';
  const defaults = isLong
    ? { SEED: randomInt(2 ** 31), EVENTS: 5_000_000, COUNT: 200, BROKERS: 3 }
    : { SEED: 1, EVENTS: 100_000, COUNT: 12, BROKERS: 1 };
  const setting = (name: keyof typeof defaults) => {
    const value = Number(variables[`FAULTS_${name}`] || defaults[name]);
    if (!Number.isSafeInteger(value) || value < 1) throw new Error(`FAULTS_${name} must be 1 or more`);
    return value;
  };
  return {
    isLong,
    seed: setting('SEED'),
    events: setting('EVENTS'),
    faults: setting('COUNT'),
    brokers: setting('BROKERS'),
    only: variables.FAULTS_ONLY ? variables.FAULTS_ONLY.split(',') : undefined,
  };
}
