import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

// Nest ships only as ESM, which jest cannot load here, so the built class is read in a process of its own.
const PRINT_DEFAULTS = `
  const { Settings } = await import('./dist/platform/config/settings.js');
  console.log(JSON.stringify(new Settings(), (_, value) => value ?? null));`;

const defaults: Record<string, unknown> = JSON.parse(
  execFileSync(process.execPath, ['--input-type=module', '--eval', PRINT_DEFAULTS], { encoding: 'utf8' }),
);
const rows = [...readFileSync('docs/settings.md', 'utf8').matchAll(/^\| `([A-Z_]+)` +\|([^|]*)\|/gm)];
const documented = Object.fromEntries(rows.map(([, name, value]) => [name, value!.trim()]));

test('docs/settings.md has a row for every setting, and for nothing else', () => {
  expect(Object.keys(defaults)).toContain('DATABASE_URL');
  expect(Object.keys(documented).sort()).toEqual(Object.keys(defaults).sort());
});

test('docs/settings.md gives the true defaults', () => {
  const stated = Object.entries(defaults).filter(
    ([, value]) => typeof value !== 'object' || Array.isArray(value),
  );
  expect(documented).toMatchObject(Object.fromEntries(stated.map(([name, value]) => [name, `\`${value}\``])));
});
