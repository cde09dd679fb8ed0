import type { Place } from '../diagnostics/diagnostic';
import { didYouMean, ticked } from '../diagnostics/wording';
import type { Path } from '../yaml/tree';
import type { Findings } from './findings';

type Kind = 'source' | 'replication' | 'template' | 'workspace';

/** Reports a name that no entry of its top-level key declares. */
export function unknownName(
  kind: Kind,
  name: string,
  known: Iterable<string>,
  place: Place,
  path: Path,
  findings: Findings,
): void {
  const choices = [...known];
  const message = `There is no ${kind} ${ticked(name)}. ${didYouMean(name, choices, `Add it under \`${kind}s\`.`)}`;
  findings.atPath(path, `unknown-${kind}`, place, message, { facts: { name, choices } });
}
