import { inspect } from 'node:util';
import fc from 'fast-check';
import { byLog, histories, type History, type SourceKind } from './history';
import { play, type Tally } from './play';
import type { Stage } from './stage';

export interface Search {
  sources: readonly SourceKind[];
  seed: number;
  histories: number;
  /** The number of the first history, from 0. */
  from?: number;
  shrink?: boolean;
  /** Leaves out `deletes` and `history`, for a checkout that has neither. */
  plain?: boolean;
  /** Loads by the log wherever the table allows it. */
  log?: boolean;
}

export interface Finding {
  /** The number of the history that failed. */
  number: number;
  text: string;
}

export function newTally(): Tally {
  return { succeeded: 0, refused: 0, logged: 0 };
}

function linesOf({ rounds, ...start }: History): string[] {
  const show = (value: object): string => inspect(value, { depth: null, breakLength: Infinity, compact: true });
  const played = rounds.flatMap(({ steps, flag }, index) => [
    ...steps.map((step) => `  ${show(step)}`),
    `load ${index + 2}${flag === 'none' ? '' : ` ${flag}`}`,
  ]);
  return [show(start), 'load 1', ...played];
}

/** Plays histories until one fails, and shrinks that one. */
export async function search(stage: Stage, options: Search, tally: Tally): Promise<Finding | undefined> {
  const { sources, seed, from = 0, shrink = true } = options;
  const drawn = histories(sources, options.plain);
  const property = fc.asyncProperty(options.log ? drawn.map(byLog) : drawn, (history) => play(stage, history, tally));
  const { failed, counterexample, counterexamplePath, errorInstance } = await fc.check(property, {
    seed,
    path: String(from),
    numRuns: options.histories,
    unbiased: true,
    endOnFailure: !shrink,
  });
  if (!failed) return undefined;
  const number = parseInt(counterexamplePath ?? '');
  const lines = [
    errorInstance instanceof Error && errorInstance.cause ? errorInstance.message : inspect(errorInstance),
    ...(counterexample ? linesOf(counterexample[0]) : []),
    `Replay: npm run model -- --seed ${seed} --sources ${sources.join(' ')} --from ${number} --histories 1${options.log ? ' --log' : ''}`,
  ];
  return { number, text: lines.join('\n') };
}
