export function variable(name: string): string {
  const value = process.env[name];
  if (value === undefined) throw new Error(`${name} is not set.`);
  return value;
}

/** What the runner asks of a program that times itself. */
export function task<Task>(): Task {
  return JSON.parse(process.argv[2] ?? '') as Task;
}
