/** Tells the stored functions that work from their arguments alone from those that may read a table. */
import type { Dialect } from '../../sql/filter';
import { namesIn } from '../../sql/parse-query';
import { READS_BY_TEXT } from '../../sql/sql-words';
import type { Value } from './session';

export interface Routine {
  name: string;
  /** All that it runs. NULL where that can't be seen. */
  body: Value;
}

/** No statement gets at a table's rows without one of these. */
const MAY_READ = /\b(from|table|execute|fetch|call|copy|update|handler)\b/i;

/**
 * Of the functions with these names, and those that they call, the names of the ones that may read a table, in lower
 * case. `lookUp` answers with the source's own functions of some names. Overloads count as one.
 */
export async function readingFunctions(
  names: string[],
  dialect: Dialect,
  lookUp: (names: string[]) => Promise<Routine[]> | Routine[],
  operators: string[] = [],
): Promise<Set<string>> {
  const reading = new Set<string>();
  const callers = new Map<string, string[]>();
  const asked = new Set<string>();
  for (let wanted = names; wanted.length > 0;) {
    wanted.forEach((name) => asked.add(name));
    const next = new Set<string>();
    for (const { name, body } of await lookUp(wanted)) {
      const calls = callsIn(body ?? '', dialect);
      const isOpen = body === null || MAY_READ.test(body) || operators.some((it) => body.toLowerCase().includes(it));
      if (isOpen || calls.some((it) => READS_BY_TEXT.test(it))) reading.add(name.toLowerCase());
      for (const called of calls) {
        callers.set(called.toLowerCase(), [...(callers.get(called.toLowerCase()) ?? []), name.toLowerCase()]);
        if (!asked.has(called)) next.add(called);
      }
    }
    wanted = [...next];
  }
  for (const name of reading) callers.get(name)?.forEach((caller) => reading.add(caller));
  return reading;
}

/** The names in a text that may be those of functions. */
export function callsIn(text: string, dialect: Dialect): string[] {
  const { called, dotted } = namesIn(text, dialect);
  return dialect === 'postgres' ? [...called, ...dotted] : called;
}
