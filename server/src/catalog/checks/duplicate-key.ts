import { groupBy } from '../../common/group-by';
import { relatedPlace } from '../diagnostics/diagnostic';
import { ticked } from '../diagnostics/wording';
import type { Catalog } from '../model/model';
import type { ResolvedTable } from '../replications/resolve-replication';
import type { ResolvedSource } from '../sources/resolve-source';
import { positionOf } from '../yaml/positions';
import { entriesOf, type Entry, type Path, type TreeNode } from '../yaml/tree';
import type { Findings } from './findings';
import { isAnchorHolder } from './invalid-value';

/** No key of the catalog lies deeper: sources, its name, objects, its name, fields, its name, type. */
const MAX_DEPTH = 7;

export function duplicateKey(catalog: Catalog, findings: Findings): void {
  const roots = [...catalog.documents.values()].flatMap(({ root }) => root ?? []);
  compare(catalog, roots, [], findings);
}

/** `orders` and `public.orders` are different keys for one object. */
export function duplicateEntry(catalog: Catalog, { objects }: ResolvedSource, findings: Findings): void {
  for (const { origins } of objects) {
    const exact = origins.layers.filter(({ kind }) => kind === 'exact');
    const [first] = exact;
    if (!first || exact.every(({ key }) => key.text === first.key.text)) continue;
    const maps = exact.map(({ value }) => value);
    compare(catalog, maps, first.path, findings);
  }
}

/** So are `orders` and `ORDERS` for one staging table. */
export function duplicateTable(catalog: Catalog, { table, key, entries }: ResolvedTable, findings: Findings): void {
  if (entries.every((entry) => entry.key.text === key.text)) return;
  const maps = entries.map(({ value }) => value);
  compare(catalog, maps, ['replications', table.replication, 'tables', key.text], findings);
}

function compare(catalog: Catalog, maps: TreeNode[], parent: Path, findings: Findings): void {
  const ignoresCase = parent.at(-1) === 'parameters' && [1, 3].includes(parent.length);
  if (maps.length === 1 && !ignoresCase && isFlatAndDistinct(entriesOf(maps[0]))) return;
  const written = maps.flatMap((map, index) => entriesOf(map).map((entry) => ({ entry, index })));
  const groups = groupBy(written, ({ entry }) => (ignoresCase ? entry.key.text.toLowerCase() : entry.key.text));
  for (const [name, group] of groups) {
    const path = [...parent, name];
    const entries = group.map(({ entry }) => entry);
    const values = entries.map(({ value }) => value);
    if (isAnchorHolder(path)) continue;
    if (group.length > 1) {
      const twiceInOneMap = new Set(group.map(({ index }) => index)).size < group.length;
      const perFile = path.length === 1 && name === 'version';
      if (twiceInOneMap || !(perFile || canMerge(values))) report(catalog, entries, parent, findings);
      if (twiceInOneMap) continue;
    }
    if (path.length < MAX_DEPTH)
      for (const item of values.flatMap(listedMaps)) compare(catalog, [item], path, findings);
    if (path.length < MAX_DEPTH && values.some(({ kind }) => kind === 'map')) compare(catalog, values, path, findings);
  }
}

/** As most objects' entries are. */
function isFlatAndDistinct(entries: Entry[]): boolean {
  const isFlat = ({ value }: Entry): boolean => value.kind !== 'map' && listedMaps(value).length === 0;
  return entries.every(isFlat) && new Set(entries.map(({ key }) => key.text)).size === entries.length;
}

function listedMaps(node: TreeNode): TreeNode[] {
  return node.kind === 'list' ? node.items.filter(({ kind }) => kind === 'map') : [];
}

function canMerge(values: TreeNode[]): boolean {
  return values.every((value) => value.kind === 'map' || (value.kind === 'null' && value.blank));
}

function report(catalog: Catalog, entries: Entry[], parent: Path, findings: Findings): void {
  for (const [index, { key }] of entries.entries()) {
    const other = entries[index === 0 ? 1 : 0]?.key ?? key;
    const message = `${ticked(key.text)} is also given in ${other.file}, line ${positionOf(catalog, other).line}. Keep one of the two.`;
    const related = [relatedPlace(other, 'Also given here.')];
    findings.atPath([...parent, key.text], 'duplicate-key', key, message, { related });
  }
}
