import { matchUnambiguous, parseName } from '../../common/name-pattern';
import { Failure } from '../../protocol/failure';
import { listed } from '../diagnostics/wording';
import type { Analysis } from '../model/model';
import type { ReplicatedTable, Replication } from '../model/replication';

type Replications = Pick<Analysis, 'replications'>;

/** The replications that a selector's first part names. */
export function selectorReplications({ replications }: Replications, selector: string): Replication[] {
  const [part] = parseName(selector) ?? [];
  return part ? matchUnambiguous(part, [...replications.values()], ({ name }) => name) : [];
}

/** A selector is `replication` or `replication.table`, with globs; none takes all. Deactivated tables are included. */
export function selectReplicatedTables(analysis: Replications, selectors: string[]): ReplicatedTable[] {
  const all = [...analysis.replications.values()].flatMap(({ tables }) => tables);
  if (selectors.length === 0) return all;
  const selected = selectors.flatMap((selector) => {
    const [, part, surplus] = parseName(selector) ?? [];
    const found = selectorReplications(analysis, selector).flatMap(({ tables }) =>
      part ? matchUnambiguous(part, tables, ({ staging }) => staging.name) : tables,
    );
    if (found.length > 0 && !surplus) return found;
    const remedy =
      all.length > 0 ? `The catalog has ${listed(all.map(({ name }) => name))}.` : 'List one under "replications".';
    throw new Failure(`"${selector}" matches no replicated table. ${remedy}`);
  });
  return [...new Set(selected)];
}
