/** The syntax of `.env` files. The usual libraries end a value at `#` or expand `$`, which would alter a password. */
import { Failure } from '../protocol/failure';

/** A doubtful value is a `Failure` to throw when it is asked for: other programs keep their variables here too. */
export type EnvValues = Map<string, string | Failure>;

const ASSIGNMENT = /^\s*(?:export\s+)?([A-Za-z_][\w.-]*)\s*=(.*)$/s;
const IGNORED = /^\s*(?:#|$|export\s+\w+\s*$)/;
const QUOTED = /^[ \t]*(?:'([^']*)'|"((?:[^"\\]|\\.)*)")(?:[ \t]+#[^\n]*|[ \t]*)(?=\n|$)/s;

/** Messages give the line's number, never its text. */
export function parseEnvFile(text: string, file: string): EnvValues {
  const values: EnvValues = new Map();
  const lines = text.split(/\r\n?|\n/);
  let next = 0;
  for (const [index, line] of lines.entries()) {
    if (index < next || IGNORED.test(line)) continue;
    const place = `${file}, line ${index + 1}`;
    const [, name, written = ''] = ASSIGNMENT.exec(line) ?? [];
    if (name === undefined) throw new Failure(`${place} is not NAME=value. Correct it, or start it with # to skip it.`);
    const quoted = /^\s*['"]/.test(written) && QUOTED.exec([written, ...lines.slice(index + 1)].join('\n'));
    if (quoted) next = index + quoted[0].split('\n').length;
    values.set(name, quoted ? unquote(quoted) : plainValue(written, `${place}: the value of ${name}`));
  }
  return values;
}

function unquote([, single, double = '']: RegExpExecArray): string {
  return single ?? double.replace(/\\(["\\$])/g, '$1');
}

function plainValue(written: string, subject: string): string | Failure {
  if (/^\s*['"]/.test(written)) {
    return new Failure(`${subject} starts with a quote but does not end with it. Put the whole value in quotes.`);
  }
  if (/\s#/.test(written)) {
    return new Failure(`${subject} has a " #", which may be part of it or start a comment. Put the value in quotes.`);
  }
  return written.trim();
}
