#!/usr/bin/env node
import { program } from './cli/program.js';
import { UserError } from './kernel/user-error.js';

// A reader that leaves early, as `head` does, must neither crash a command nor change its exit code.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return;
  console.error(`Cannot write the output: ${error.message}`);
  process.exitCode = 1;
});

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof UserError ? error.message : error);
  process.exitCode = 1;
}
// The command has finished its work. Once its output is taken, a library's leftover retry must not keep it alive.
setInterval(() => process.stdout.writableLength === 0 && process.exit(), 500).unref();
