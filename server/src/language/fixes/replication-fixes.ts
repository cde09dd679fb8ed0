/** Fixes for what is wrong under `replications`. */
import type { ReplicatedTable } from '../../catalog/model/replication';
import { EMPTY_FLAG } from '../../catalog/schema/replication-schema';
import { fieldsFor } from '../staging';
import type { FixContext, Proposal } from './fix';

const MAX_CHOICES = 4;

function tableOf({ analysis, found: { scope } }: FixContext): ReplicatedTable | undefined {
  return analysis.replications.get(scope.replication ?? '')?.tables.find(({ name }) => scope.objects?.includes(name));
}

/** Sets a setting that is missing from the marked table, or changes the marked one. */
export function chooseStagingField(context: FixContext): Proposal[] {
  const { marked, facts } = context;
  const metadata = tableOf(context)?.metadata;
  const setting = facts.name;
  if (!marked || !metadata || setting === undefined) return [];
  const path = marked.node === marked.entry.key ? [...marked.path, setting] : marked.path;
  return fieldsFor(setting, metadata)
    .slice(0, MAX_CHOICES)
    .map(({ name }) => ({ title: `Set ${setting} to ${name}`, changes: [{ kind: 'key', path, value: name }] }));
}

/** Leaves the marked key with the flags that are its alone. */
export function dropSharedFlags(context: FixContext): Proposal[] {
  const [table, { marked }] = [tableOf(context), context];
  const kinds = Object.entries(table?.flags ?? {});
  const own = kinds.find(([kind]) => `${kind}Flag` === marked?.entry.key.text);
  if (!own || !marked) return [];
  const refused = [...kinds.flatMap((other) => (other === own ? [] : other[1])), ...(own[0] === 'delete' ? [''] : [])];
  const kept = own[1].filter((flag) => !refused.includes(flag)).map((flag) => flag || EMPTY_FLAG);
  if (kept.length === 0) return [];
  const value = kept.length === 1 && !kept[0]?.includes(',') ? kept[0] : kept;
  return [{ title: `Keep only ${kept.join(', ')}`, changes: [{ kind: 'key', path: marked.path, value }] }];
}

export function ownSchema({ marked, found }: FixContext): Proposal[] {
  const value = `${found.scope.replication}_current`;
  if (!marked || found.scope.replication === undefined || marked.node.text === value) return [];
  return [{ title: `Change to ${value}`, changes: [{ kind: 'key', path: marked.path, value }] }];
}

export function defaultSuffix({ marked }: FixContext): Proposal[] {
  if (marked?.path[0] !== 'replications' || marked.path.at(-2) !== 'suffixes') return [];
  return [{ title: 'Remove this suffix', changes: [{ kind: 'key', path: marked.path }] }];
}

export function defineWarehouse({ facts: { name } }: FixContext): Proposal[] {
  if (name === undefined) return [];
  return [{ title: `Define the warehouse ${name}`, changes: [{ kind: 'key', path: ['warehouses', name], value: {} }] }];
}
