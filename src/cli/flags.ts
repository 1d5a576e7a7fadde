import { InvalidArgumentError, Option } from 'commander';

export function jsonOption(description = 'print the report as one line of JSON'): Option {
  return new Option('--json', description);
}

export function encodingOption(): Option {
  return new Option(
    '--encoding <name>',
    "the file's encoding, such as windows-1252 (default: UTF-8, or what a byte-order mark says)",
  ).argParser(knownEncoding);
}

export function integerFrom(minimum: number, maximum = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = maximum === Number.MAX_SAFE_INTEGER ? `${minimum} or more` : `from ${minimum} to ${maximum}`;
  return (text) => {
    if (/^-?\d{1,16}$/.test(text) && Number(text) >= minimum && Number(text) <= maximum) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number, ${range}.`);
  };
}

/** An unset shell variable must not pass for a value. */
export function notEmpty(text: string): string {
  if (text === '') throw new InvalidArgumentError('It must not be empty.');
  return text;
}

/** Otherwise the last value would win, and a filter would match less than was asked. */
export function onlyOnce(option: Option): Option {
  const parse = option.parseArg ?? notEmpty;
  return option.argParser((text, earlier: string | undefined) => {
    if (earlier !== undefined) throw new InvalidArgumentError('This flag may be given only once.');
    return parse(text, text);
  });
}

function knownEncoding(name: string): string {
  try {
    return new TextDecoder(name).encoding;
  } catch {
    throw new InvalidArgumentError('It must be an encoding such as windows-1252 or utf-16le.');
  }
}
