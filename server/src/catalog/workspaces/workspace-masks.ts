/** Lays a workspace's masks over those of its objects. */
import { globMatches, isGlob, parseName, type NamePart } from '../../common/name-pattern';
import { TARGET_DIALECT } from '../../sql/filter';
import { didYouMean, ticked } from '../diagnostics/wording';
import { nameKey, showName } from '../metadata/drift';
import type { GoneField } from '../metadata/metadata';
import { entryName } from '../metadata/names';
import { ObjectIndex } from '../metadata/object-index';
import { hides, maskText, type Mask } from '../model/masks';
import type { Analysis, CatalogField, CatalogObject, WorkspaceTable } from '../model/model';
import type { PopulationSettings, Workspace } from '../model/workspace';
import { dialectOf } from '../sources/filter-cache';
import { revealingProblems } from '../sources/generated-fields';
import { goneOf, whatBecameOf } from '../sources/gone-fields';
import { maskFor } from '../sources/mask-fit';
import { revealedFields } from '../sources/revealed-fields';
import { hasMasks, maskProblems, spreadMasks } from '../sources/spread-masks';
import { tablesMatching } from './workspace-objects';
import type { WorkspaceProblem } from './workspace-problem';

interface Masking {
  tables: WorkspaceTable[];
  problems: WorkspaceProblem[];
  unread: string[];
}

export interface MaskName {
  text: string;
  table: NamePart[];
  field: NamePart;
}

/** In the order in which they apply: a name beats a glob. */
export function maskNames(masks: PopulationSettings['masks']): MaskName[] {
  const names = [...masks.keys()].flatMap((text) => {
    const table = parseName(text) ?? [];
    const field = table.pop();
    return field && table.length > 0 ? { text, table, field } : [];
  });
  const exactness = ({ table, field }: MaskName): number => 2 * Number(!isGlob(field)) + Number(!table.some(isGlob));
  return names.sort((a, b) => exactness(a) - exactness(b));
}

/** Gives each table an object with all its masks. */
export function applyMasks(
  workspace: Workspace,
  settings: PopulationSettings,
  { objects, kinds }: Pick<Analysis, 'objects' | 'kinds'>,
  plan: Masking,
): void {
  const { tables, problems } = plan;
  const given = new Map<CatalogField, Mask>();
  for (const name of maskNames(settings.masks)) {
    const written = settings.masks.get(name.text);
    const fields = tablesMatching(name.table, tables).flatMap(({ object }) =>
      object.fields.filter(({ metadata }) => globMatches(name.field, metadata.name)),
    );
    if (fields.length === 0 && plan.unread.length === 0) problems.push(unmatched(name, tables));
    for (const field of fields) if (written) given.set(field, maskFor(field, written, name.text));
  }
  // A workspace can't lift the mask that an object has in every copy.
  const withGiven = (field: CatalogField): CatalogField => {
    const mask = given.get(field);
    return mask && (hides(mask) || !hides(field.mask)) ? { ...field, mask } : field;
  };

  for (const source of new Set(tables.map(({ object }) => object.source.name))) {
    const before = objects.get(source) ?? [];
    const own = tables.filter(({ object }) => object.source.name === source);
    const after =
      given.size === 0
        ? before
        : spreadMasks(before.map((object) => ({ ...object, fields: object.fields.map(withGiven) })));
    const masked = new Map(before.map((object, at) => [object, after[at] ?? object]));
    for (const table of own) {
      const loaded = table.object;
      table.object = masked.get(loaded) ?? loaded;
      if (settings.readFrom === 'target') problems.push(...maskedTwice(loaded, table.object));
    }
    if (after.some(hasMasks)) withholdViews(workspace, own);
    const read = new Set(own.filter(({ skipped }) => skipped === undefined).map(({ object }) => object));
    for (const { hidden, message } of [...read].flatMap((object) => revealedFields(object, after))) {
      const origin = hidden.mask?.origin;
      if (typeof origin === 'string')
        problems.push({ code: 'unfit-mask', severity: 'error', message, subject: maskSubject(origin) });
    }
    // Only the sandbox can tell whether it can compute an expression that is in its own dialect.
    const copied = dialectOf(kinds.get(source)) === TARGET_DIALECT ? [] : [...read];
    const revealing = copied.flatMap(revealingProblems).filter(({ mask }) => typeof mask.origin === 'string');
    for (const { object, mask, message } of [...maskProblems(after, read, true), ...revealing]) {
      const subject = typeof mask.origin === 'string' ? maskSubject(mask.origin) : chosenAs(workspace, own, object);
      if (subject) problems.push({ code: 'unfit-mask', severity: 'error', message, subject });
    }
  }
  for (const table of tables.filter(({ skipped }) => skipped === undefined)) {
    problems.push(...lostMasks(settings, table, goneOf(table.object.history, table.object.metadata)));
    problems.push(...renamedOutOfMasks(settings, table));
  }
}

function maskSubject(text: string): WorkspaceProblem['subject'] {
  return { kind: 'mask', text };
}

/** The names under `schemas` that choose the table. */
export function namesChoosing({ schemas }: Workspace, { schema, object }: WorkspaceTable): string[] {
  const index = new ObjectIndex([object.metadata]);
  const names = schemas.get(schema)?.get(object.source.name) ?? [];
  return names.filter((text) => index.find(parseName(text) ?? []).length > 0);
}

function chosenAs(
  workspace: Workspace,
  tables: WorkspaceTable[],
  object: CatalogObject,
): WorkspaceProblem['subject'] | undefined {
  const table = tables.find((it) => it.object === object);
  const [text] = table ? namesChoosing(workspace, table) : [];
  return table && text !== undefined
    ? { kind: 'object', text, schema: table.schema, source: object.source.name }
    : undefined;
}

function withholdViews(workspace: Workspace, tables: WorkspaceTable[]): void {
  for (const table of tables) {
    const { kind } = table.object.metadata;
    if (kind !== 'view' && kind !== 'materializedView' && kind !== 'query') continue;
    if (namesChoosing(workspace, table).some((text) => !parseName(text)?.some(isGlob))) continue;
    table.skipped ??= `it is a ${kind === 'query' ? kind : 'view'}, which could show a masked field, and only a glob chooses it`;
    table.withheld = true;
  }
}

function unmatched({ text, table }: MaskName, tables: WorkspaceTable[]): WorkspaceProblem {
  const choices = tables.flatMap((it) =>
    it.object.fields.map(({ metadata: { name } }) =>
      table.some(isGlob) ? `*.${entryName({ name })}` : entryName({ schema: it.table, name }),
    ),
  );
  const message = `${ticked(text)} matches no field of the workspace, so it would mask nothing. ${didYouMean(text, choices, 'Fix the name, or take it out.')}`;
  return {
    code: 'unknown-field',
    severity: 'error',
    message,
    subject: maskSubject(text),
    facts: { name: text, choices },
  };
}

/** Masking a loaded copy's masked values again would not give what the source's give. */
function maskedTwice(loaded: CatalogObject, now: CatalogObject): WorkspaceProblem[] {
  return now.fields.flatMap(({ mask, metadata }, at): WorkspaceProblem | [] => {
    const stored = loaded.fields[at]?.mask;
    if (!hides(stored) || !mask || typeof mask.origin !== 'string' || maskText(stored) === maskText(mask)) return [];
    if (mask.kind === 'blank' || mask.kind === 'value') return [];
    const message = `The loaded copy of ${now.name} has ${ticked(metadata.name)} only as ${ticked(maskText(stored))}. Keep that mask, or set \`readFrom: source\`.`;
    return { code: 'unfit-mask', severity: 'error', message, subject: maskSubject(mask.origin) };
  });
}

function undecidedAmong({ fields }: CatalogObject, isWanted: (name: string) => boolean): string[] {
  return fields.flatMap(({ enabled, mask, metadata }) =>
    enabled && !mask && isWanted(metadata.name) ? metadata.name : [],
  );
}

export function hidingNames(masks: PopulationSettings['masks']): MaskName[] {
  return maskNames(masks).filter(({ text }) => masks.get(text) !== 'none');
}

/** A glob that still fits other fields hides that one of its fields was renamed. */
export function lostMasks(
  settings: PopulationSettings,
  table: WorkspaceTable,
  lost: Omit<GoneField, 'object'>[],
): WorkspaceProblem[] {
  return lost.flatMap(({ name, renamedTo, successors }) => {
    const mask = hidingNames(settings.masks).find(
      (it) => globMatches(it.field, name) && tablesMatching(it.table, [table]).length > 0,
    );
    const [heir] = undecidedAmong(table.object, (it) =>
      renamedTo === undefined ? successors.includes(it) : it === renamedTo,
    );
    if (!mask || heir === undefined) return [];
    return lostAt(mask, table, heir, whatBecameOf(name, renamedTo, table.object.name));
  });
}

function renamedOutOfMasks(settings: PopulationSettings, table: WorkspaceTable): WorkspaceProblem[] {
  const { object } = table;
  const formers = (object.history?.goneObjects ?? []).filter(({ successors }) =>
    successors.some((it) => nameKey(it) === nameKey(object.metadata)),
  );
  return formers.flatMap(({ schema, name }) => {
    const former = { ...table, table: name, object: { ...object, metadata: { ...object.metadata, schema, name } } };
    return hidingNames(settings.masks).flatMap((mask) => {
      const [field] = undecidedAmong(object, (it) => globMatches(mask.field, it));
      if (field === undefined || tablesMatching(mask.table, [former]).length === 0) return [];
      return lostAt(mask, table, field, `${object.name} has taken the place of ${showName({ schema, name })}.`);
    });
  });
}

function lostAt({ text }: MaskName, { table }: WorkspaceTable, field: string, cause: string): WorkspaceProblem {
  const name = ticked(entryName({ schema: table, name: field }));
  const message = `${cause} So ${ticked(text)} may have lost it. Add ${name} under \`masks\`, with \`none\` if it needs no mask.`;
  return { code: 'lost-mask', severity: 'error', message, subject: maskSubject(text) };
}
