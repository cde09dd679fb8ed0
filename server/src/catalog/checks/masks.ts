/** What is wrong with the masks under `sources` and `workspaces`, and with their secret. */
import { groupBy } from '../../common/group-by';
import { variableNames } from '../../common/variables';
import { diagnostic, type Place, type Scope } from '../diagnostics/diagnostic';
import { didYouMean, listed, ticked } from '../diagnostics/wording';
import { entryName, targetName } from '../metadata/names';
import { needsSecret } from '../model/masks';
import type { Catalog, WorkspaceTable } from '../model/model';
import type { Workspace } from '../model/workspace';
import { revealingProblems } from '../sources/generated-fields';
import { goneOf, setsMask } from '../sources/gone-fields';
import { fieldsMatching } from '../sources/resolve-fields';
import type { ResolvedSource } from '../sources/resolve-source';
import { maskProblems } from '../sources/spread-masks';
import { personalFields } from '../workspaces/personal-data';
import { namesChoosing } from '../workspaces/workspace-masks';
import { entriesOf, entriesUnder, entryOf, scalarsOf, valueOf, type Entry, type TreeNode } from '../yaml/tree';
import type { Findings } from './findings';

const NO_SECRET =
  'This mask needs a secret. Add `maskSecret: ${MASK_SECRET}` under `settings`, and set that variable in .env.';
const NO_MASK = 'This would mask nothing. Name a mask, or give a constant as in `{ value: x }`.';

/** A mask that has no value would otherwise count as not set. */
function isEmpty(node: TreeNode): boolean {
  if (node.kind === 'null') return node.blank;
  return node.kind === 'map' && node.entries.every(({ value }) => value.kind === 'null');
}

export function sourceMasks(catalog: Catalog, resolved: ResolvedSource, findings: Findings): void {
  const { objects, origins } = resolved;
  const written = origins.layers.flatMap((layer) =>
    entriesOf(entryOf(layer.value, 'fields')?.value).flatMap((field) => {
      const entry = entryOf(field.value, 'mask');
      return entry ? { entry, path: layer.path } : [];
    }),
  );
  if (written.length === 0) return;
  for (const { entry, path } of written)
    if (isEmpty(entry.value)) findings.atPath(path, 'invalid-value', entry.key, NO_MASK);

  const enabled = objects.filter((object) => object.enabled);
  const problems = [...maskProblems(objects, new Set(enabled), false), ...enabled.flatMap(revealingProblems)];
  for (const { object, mask, message } of problems) {
    if (typeof mask.origin !== 'string') findings.forObject(object, 'unfit-mask', mask.origin, () => message);
  }
  for (const object of catalog.maskSecret === undefined ? enabled : []) {
    for (const { mask } of object.fields.filter((field) => field.enabled)) {
      if (!mask || !needsSecret(mask) || typeof mask.origin === 'string') continue;
      findings.forObject(object, 'missing-secret', mask.origin, () => NO_SECRET);
    }
  }
  idleMasks(resolved, findings);
}

/** An inherited mask may name a field that some objects lack, but not one that all do. */
function idleMasks({ objects, metadata }: ResolvedSource, findings: Findings): void {
  const uses = objects.flatMap((object) =>
    object.origins.fields
      .filter(({ layer, value }) => layer.kind !== 'exact' && setsMask(value))
      .map(({ key }) => ({ object, key })),
  );
  for (const [key, group] of groupBy(uses, (use) => use.key)) {
    if (group.some(({ object }) => fieldsMatching(key.text, object.metadata.fields).length > 0)) continue;
    if (group.some(({ object }) => goneOf(metadata, object.metadata).some(({ name }) => name === key.text))) continue;
    const choices = [...new Set(group.flatMap(({ object }) => object.metadata.fields.map(({ name }) => name)))];
    const message = `${ticked(key.text)} matches no field, so it would mask nothing. ${didYouMean(key.text, choices, 'Fix the name, or take it out.')}`;
    for (const { object } of group.filter((use) => use.object.enabled)) {
      findings.forObject(object, 'unknown-field', key, () => message, { facts: { name: key.text, choices } });
    }
  }
}

export function plainSecret({ maskSecret, origins }: Catalog, findings: Findings): void {
  if (!origins.maskSecret || maskSecret === undefined || variableNames(maskSecret).length > 0) return;
  const message =
    'Whoever can read this file can test guesses against the masked values. Write ${MASK_SECRET} here and set it in .env.';
  const facts = { span: { start: 0, end: maskSecret.length }, name: 'MASK_SECRET' };
  findings.atPath(['settings'], 'plain-password', origins.maskSecret.value, message, { facts });
}

/** `entries` are the workspace's and its template's. */
export function workspaceMasks(
  catalog: Catalog,
  workspace: Workspace,
  tables: WorkspaceTable[],
  entries: Entry[],
  findings: Findings,
): void {
  const scope = { workspace: workspace.name };
  for (const { key, value } of entriesUnder(entries, 'masks')) {
    const written = workspace.settings.masks.get(key.text);
    if (value.kind === 'null' || isEmpty(value)) findings.add(diagnostic('invalid-value', key, NO_MASK, scope));
    if (
      typeof written === 'string' &&
      needsSecret({ kind: written, origin: key.text }) &&
      catalog.maskSecret === undefined
    ) {
      findings.add(diagnostic('missing-secret', value, NO_SECRET, scope));
    }
  }
  personalData(workspace, tables, entries, scope, findings);
}

function personalData(
  workspace: Workspace,
  tables: WorkspaceTable[],
  entries: Entry[],
  scope: Scope,
  findings: Findings,
): void {
  const found = tables.flatMap((table) => {
    const fields = table.skipped === undefined ? personalFields(table.object) : [];
    const place = fields.length > 0 && placeOf(workspace, table, entries);
    return place
      ? fields.map(({ name, mask }) => ({ place, name: entryName({ schema: table.table, name }), mask }))
      : [];
  });
  for (const [place, fields] of groupBy(found, (field) => field.place)) {
    const masks = Object.fromEntries(fields.map(({ name, mask }) => [name, mask]));
    const message = `Likely personal data is copied as it is: ${listed(Object.keys(masks))}. Add a mask under \`masks\`, or \`none\` where that is fine.`;
    findings.add({ ...diagnostic('personal-data', place, message, scope), facts: { masks } });
  }
}

function placeOf(workspace: Workspace, table: WorkspaceTable, entries: Entry[]): Place | undefined {
  const [name] = namesChoosing(workspace, table);
  return entriesUnder(entries, 'schemas')
    .filter(({ key }) => targetName(key.text) === table.schema)
    .flatMap(({ value }) => scalarsOf(valueOf(entriesOf(value), table.object.source.name)))
    .find(({ text }) => text === name);
}
