#!/usr/bin/env node
import { program } from './cli/program.js';
import { UserError } from './kernel/user-error.js';

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof UserError ? error.message : error);
  process.exitCode = 1;
}
// The command has finished its work. A library's leftover retry must not keep the process alive.
setTimeout(() => process.exit(), 500).unref();
