/** The settings lists follow the catalog's schema, so a new key needs nothing here. */
import * as z from 'zod';
import { entryName } from '../../catalog/metadata/names';
import type { CatalogObject } from '../../catalog/model/model';
import { isStepCommand, STEP_OPTIONS } from '../../catalog/schema/batch-schema';
import { CHECK_KINDS } from '../../catalog/schema/check-schema';
import { CHANNEL_KINDS } from '../../catalog/schema/notification-schema';
import type { Named } from '../../catalog/schema/values';
import { entriesOf, itemsOf, scalarsOf } from '../../catalog/yaml/tree';
import type { EntryPath } from '../../protocol/edits';
import type { EntryPage } from '../../protocol/entries';
import { choiceCandidates, nameCandidates } from '../completion/candidates';
import type { Candidate } from '../completion/offer';
import { printInline } from '../edits/print';
import { resolvedAt, type Analysed, type Knowledge } from '../knowledge';
import { isMapShape, shapeOf } from '../shapes';
import { isFilter } from '../sites';
import { placeAt, placeUnder, type EntryPlace } from './entry-place';

/** Levels and connections have commands of their own, which also change the target or the secret storage. */
const LEFT_OUT = new Set(['version', 'variations', 'level', 'levels', 'connections']);
const SECRETS = /^(notifications\0[^\0]*\0(webhook|slack|email\0server)|settings\0(maskSecret|temporal\0apiKey))$/;
const SHOWN_LENGTH = 120;

export function entryPage(analysed: Analysed, path: EntryPath, open = false): EntryPage {
  const place = placeAt(analysed, path);
  const { schema, shape, node } = place;
  const item = shapeOf(shape.item);
  const meta = { ...item.meta, ...shape.meta };
  const offers = shape.record
    ? named(analysed, placeUnder(analysed, place, ''), shapeOf(shape.record.key).meta)
    : [...(meta.choices ? choiceCandidates({ meta }) : []), ...named(analysed, place, meta)];
  const kind = kindOf(place, open, offers.length > 0);
  const keys = kind === 'keys' ? keysOf(place, path) : kind === 'names' ? writtenKeys(place) : [];
  const rows = (kind === 'items' ? [...itemsOf(node).keys()] : keys).map((key) =>
    rowOf(analysed, placeUnder(analysed, place, key), [...path, key], key),
  );
  return {
    kind,
    description: shape.meta.description,
    isSet: node !== undefined,
    rows,
    values: SECRETS.test(path.join('\0')) ? [] : scalarsOf(node).map(({ text }) => text),
    offers: offers.map(({ label, describe }) => {
      const { detail, documentation } = describe?.() ?? {};
      return { label, detail: documentation ?? detail };
    }),
    isClosed: meta.choices !== undefined && !meta.takesOthers,
    canOpen: kind === 'text' && !node && (isMapShape(shape) || shape.item !== undefined),
    takesEmpty: shape.record ? ['objects', 'tables'].includes(`${path.at(-1)}`) : !!schema?.safeParse([]).success,
    isSecret: SECRETS.test(path.join('\0')),
  };
}

export function entryProblem(knowledge: Knowledge, path: EntryPath, text: string, isName = false): string | undefined {
  const { schema, shape } = placeAt(knowledge, path);
  const issue = (isName ? shape.record?.key : schema)?.safeParse(text).error?.issues[0];
  return issue && `It must be ${issue.message}.`;
}

export function objectEntry({ source, metadata, origins }: CatalogObject): EntryPath {
  const own = origins.layers.findLast(({ kind }) => kind === 'exact');
  return own?.path ?? ['sources', source.name, 'objects', entryName(metadata)];
}

function kindOf({ schema, shape, node }: EntryPlace, open: boolean, hasOffers: boolean): EntryPage['kind'] {
  // Each union in the schema is of a text and something more.
  const takesText = (schema instanceof z.ZodOptional ? schema.unwrap() : schema) instanceof z.ZodUnion;
  const staysText = takesText && !open && node?.kind !== 'map' && node?.kind !== 'list';
  if (isMapShape(shape)) return staysText ? 'text' : shape.keys ? 'keys' : 'names';
  if (!shape.item || staysText) return 'text';
  return hasOffers && !isMapShape(shapeOf(shape.item)) ? 'choices' : 'items';
}

function named(knowledge: Knowledge, { site }: EntryPlace, meta: { names?: Named; declares?: Named }): Candidate[] {
  const { names, declares } = meta;
  return names && site && !declares && !isFilter(names) ? nameCandidates(names, knowledge, site, '') : [];
}

function writtenKeys({ node }: EntryPlace): string[] {
  return [...new Set(entriesOf(node).map(({ key }) => key.text))];
}

/** Those that are set come first. A step, a check or a notification is of one kind, which decides on the others. */
function keysOf(place: EntryPlace, path: EntryPath): string[] {
  const all = Object.keys(place.shape.keys ?? {}).filter((key) => !LEFT_OUT.has(key));
  const written = writtenKeys(place).filter((key) => all.includes(key));
  const within = typeof path.at(-1) === 'number' || path.length === 2 ? path.at(-2) : undefined;
  const kinds: readonly string[] =
    { steps: Object.keys(STEP_OPTIONS), checks: CHECK_KINDS, notifications: CHANNEL_KINDS }[`${within}`] ?? [];
  const kind = written.find((key) => kinds.includes(key));
  if (kind === undefined) return [...new Set([...written, ...(kinds.length > 0 ? kinds : all)])];
  const options = isStepCommand(kind) ? [...STEP_OPTIONS[kind], 'continueOnError'] : all;
  return [...new Set([...written, ...options.filter((key) => !kinds.includes(key))])];
}

function rowOf(
  analysed: Analysed,
  place: EntryPlace,
  path: EntryPath,
  key: string | number,
): EntryPage['rows'][number] {
  const { node, shape, site } = place;
  const isOfObject = site && path.length === 5 && path[2] === 'objects';
  const [object, another] = isOfObject && !node ? resolvedAt(analysed, site) : [];
  const inherited = another ? undefined : object?.origins.settings.get(`${key}`)?.value;
  const { default: builtIn } = shape.meta;
  const fallback = inherited ? printInline(inherited) : JSON.stringify(builtIn)?.replaceAll('"', '');
  const text = node && (node.kind === 'scalar' ? node.text : printInline(node));
  return {
    key,
    value: text
      ?.replace(/\s+/g, ' ')
      .replace(/:\/\/[^\s,]+/g, '://…')
      .slice(0, SHOWN_LENGTH),
    fallback,
    description: typeof key === 'string' ? shape.meta.description : undefined,
  };
}
