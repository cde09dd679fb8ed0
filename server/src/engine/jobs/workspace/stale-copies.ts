/** A loaded copy is read in place of its source only if it gives the rows that the catalog now asks for. */
import { targetName } from '../../../catalog/metadata/names';
import { hides } from '../../../catalog/model/masks';
import { keepsVersions } from '../../../catalog/model/strategies';
import { querySignature } from '../../../catalog/sources/queries';
import { TARGET_DIALECT } from '../../../sql/filter';
import { findField } from '../../../sql/find-field';
import { parseFilter } from '../../../sql/parse-filter';
import type { ReadableTable } from '../../copies/readable-table';
import { planLoad } from '../../read/plan';
import { fieldsByColumn } from '../../state/held-columns';
import type { Feed } from './plan-feeds';
import type { Population } from './population';

/** Why the feed must not be read from `copy`, with the remedy. */
export function whyStale(job: Population, feed: Feed, copy: ReadableTable): string | undefined {
  if (job.request.structureOnly) return undefined;
  return (
    unloadedFilterField(feed, copy) ??
    maskedFilterField(feed, copy) ??
    unknownFilterField(job, feed, copy) ??
    otherQuery(job, feed, copy) ??
    otherParameters(job, feed, copy) ??
    leftoverRows(job, feed, copy)
  );
}

/** The kept column of a field that was enabled again is out of date, so a filter must not reach it. */
function unloadedFilterField({ object, filters }: Feed, copy: ReadableTable): string | undefined {
  const names = object.fields.map(({ metadata }) => metadata.name);
  const used = filters.flatMap(({ text }) => fieldsAmong(text, names));
  const field = used.find((it) => !copy.fields.includes(it));
  return (
    field &&
    `A filter names "${field}", which the last load of ${object.name} did not bring. Run "tidemark load ${object.name}" first.`
  );
}

function maskedFilterField({ filters }: Feed, { object }: ReadableTable): string | undefined {
  const masked = object.fields.filter(({ mask }) => hides(mask)).map(({ metadata }) => metadata.name);
  const [field] = filters.flatMap(({ text }) => fieldsAmong(text, masked));
  return (
    field &&
    `A filter names "${field}", of which the loaded copy of ${object.name} has only masked values. Set "readFrom: source".`
  );
}

/** Filters are matched to tables by the metadata file, which a load can be ahead of. */
function unknownFilterField(
  { settings }: Population,
  { object, filters }: Feed,
  copy: ReadableTable,
): string | undefined {
  if (filters.some(({ kind }) => kind === 'table')) return undefined;
  const unapplied = settings.globalFilter.filter((text) => !filters.some((own) => own.text === text));
  const known = object.fields.map(({ metadata }) => targetName(metadata.name));
  const { columns = [], excluded = [] } = copy.lastLoad ?? {};
  const fieldOf = fieldsByColumn(copy.lastLoad ?? null);
  const unknown = [...columns.map(({ name }) => fieldOf(name)), ...excluded].filter(
    (name) => !known.includes(targetName(name)),
  );
  const [field] = unapplied.flatMap((text) => fieldsAmong(text, unknown));
  return (
    field &&
    `The global filter names "${field}", which ${object.name} had at its last load and its metadata file lacks. ` +
      `Run "tidemark extract ${object.source.name}", and then "tidemark load ${object.name}".`
  );
}

/** A query's fields are held against the workspace's masks by the metadata file, which must be of the query that was loaded. */
function otherQuery({ settings }: Population, { object }: Feed, { lastLoad }: ReadableTable): string | undefined {
  if (!object.query || settings.masks.size === 0 || !lastLoad) return undefined;
  if (lastLoad.query === querySignature(object.metadata)) return undefined;
  return (
    `The query ${object.name}, or a view that it reads, was not the same at its last load as its metadata file has it, so ` +
    `its copy could show a masked field. Run "tidemark extract ${object.source.name}", and then "tidemark load ${object.name}".`
  );
}

/** A run that has no value for the parameters of the object's `where` takes those of the last load. */
function otherParameters(
  { parameters }: Population,
  { object, plan }: Feed,
  { lastLoad }: ReadableTable,
): string | undefined {
  const names = [...parameters.chosenFor(object).keys()];
  if (!lastLoad || names.length === 0) return undefined;
  const { shape } = planLoad(object, plan.snapshot, [], parameters, { selectors: [] });
  if (shape.parameters === lastLoad.parameters) return undefined;
  return (
    `${object.name} was loaded with other values for the parameters of its "where" (${names.join(', ')}) than this run ` +
    'has. Load it with these, populate with those, or set "readFrom: source".'
  );
}

/** An incremental load deletes nothing. An appended copy is a history, which no load cuts down. */
function leftoverRows({ parameters }: Population, { object }: Feed, { lastLoad }: ReadableTable): string | undefined {
  if (!(object.where ?? object.query) || keepsVersions(object.mergeStrategy)) return undefined;
  const asksForValues = parameters.chosenFor(object).size > 0;
  if (!(asksForValues && lastLoad?.mixedParameters) && !lastLoad?.mixedFilters) return undefined;
  return (
    `The loaded copy of ${object.name} still has the rows that an earlier "where", or other values for it, chose. ` +
    `Run "tidemark load ${object.name} --full" to remove them, or set "readFrom: source".`
  );
}

function fieldsAmong(filter: string, names: string[]): string[] {
  return parseFilter(filter, TARGET_DIALECT).fields.flatMap((reference) => findField(reference, names) ?? []);
}
