/** Adds a source's query objects to its description. */
import type { CatalogSource } from '../../catalog/model/model';
import { HiddenFields } from '../../catalog/sources/hidden-fields';
import { queryDigest, queryEntries, queryOf, storedNamed, tracesOf } from '../../catalog/sources/queries';
import { resolveSource } from '../../catalog/sources/resolve-source';
import { readsHidden } from '../../catalog/sources/revealed-fields';
import { nameSelector } from '../../catalog/sources/selectors';
import { displayName } from '../../catalog/metadata/names';
import { settingOf } from '../../catalog/sources/resolve-object';
import { applyLayers } from '../../catalog/sources/layering';
import type { ObjectMetadata } from '../../db/common/metadata';
import { isQuerysFault, liveQuery } from '../../db/common/queries';
import { callsIn } from '../../db/common/reading-functions';
import type { Description, LiveObject, Source } from '../../db/common/source';
import { messageOf } from '../../protocol/failure';
import { bindFilter } from '../../sql/bind-filter';
import { firstError, loadFilterParser } from '../../sql/parse-filter';
import { parseQuery, type Query } from '../../sql/parse-query';
import { withoutValues } from '../masks/source-errors';
import type { Project } from '../runtime/project';
import { Parameters } from './parameters';

/** Stands for a parameter that has no value, so that the fields can still be recorded. A read fails without it. */
const NO_VALUE = 'null';

/** One that fails is `unreadable`. One that is disabled or not asked for keeps what was recorded, and is not run. */
export async function withQueries(
  description: Description,
  opened: Source,
  { project, source, selectors }: { project: Project; source: CatalogSource; selectors: string[] },
  parameters = new Parameters(project, undefined, new Date().toISOString()),
): Promise<Description> {
  const { catalog, saved } = project;
  const { metadata } = description;
  const entries = queryEntries(catalog.origins.sources.get(source.name));
  if (entries.length === 0 || !opened.describeQuery) return description;
  await loadFilterParser();
  const recorded = saved.metadata.get(source.name)?.objects.filter(({ kind }) => kind === 'query');
  const queries = new Map<string, [ObjectMetadata, LiveObject]>();
  for (const entry of entries.filter(({ name }) => storedNamed(metadata, name).length === 0)) {
    const { name, layer, file = '' } = entry;
    const known = recorded?.find((object) => object.name === name);
    const last: ObjectMetadata = known ?? { name, kind: 'query', fields: [] };
    const fail = (why: string): unknown =>
      queries.set(name, [last, { unreadable: `The query "${name}" can't be used. ${why}` }]);
    const query = queryOf(catalog, entry, metadata.kind);
    const problem = query ? firstError(query)?.message : catalog.sqlFiles?.get(file)?.problem;
    const isAskedFor =
      selectors.length === 0 || selectors.some((it) => nameSelector(it)(displayName(source.name, last)));
    const isEnabled = settingOf(applyLayers([layer]), 'enabled') !== false;
    if (!isEnabled && !known) continue;
    if (!query || problem !== undefined) fail(problem ?? '');
    else if (!isEnabled || (known && !isAskedFor)) queries.set(name, [last, {}]);
    else {
      try {
        const described = await opened.describeQuery(bound(query, parameters), description);
        const { fields, reads, callsFunctions } = described;
        const object = {
          name,
          kind: 'query' as const,
          fields,
          query: { digest: queryDigest(query), traces: tracesOf(query, described, metadata), reads, callsFunctions },
        };
        queries.set(name, [object, liveQuery(description, described)]);
      } catch (error) {
        if (!isQuerysFault(error)) throw error;
        fail(messageOf(mayShowHidden(project, source, description, query) ? withoutValues(error, query.text) : error));
      }
    }
  }
  const live = new Map([...description.live, ...queries.values()]);
  const objects = [...metadata.objects, ...[...queries.values()].map(([object]) => object)];
  return { ...description, live, metadata: { ...metadata, objects } };
}

/** Some sources run a query to describe it. Any workspace's masks count, as it is not known here which one asks. */
function mayShowHidden({ catalog }: Project, source: CatalogSource, { metadata }: Description, query: Query): boolean {
  const origins = catalog.origins.sources.get(source.name);
  if (!origins || [...catalog.workspaces.values()].some(({ settings }) => settings.masks.size > 0)) return true;
  const defaults = applyLayers(origins.layers.filter(({ kind }) => kind === 'defaults')).fields;
  const { objects } = resolveSource(catalog, source, origins, metadata);
  // Which of its functions are the source's own is not known either.
  if (callsIn(query.text, query.dialect).length > 0) return new HiddenFields(objects, defaults).any() !== undefined;
  return readsHidden([query], objects, defaults);
}

function bound(query: Query, parameters: Parameters): string {
  const values = new Map([...parameters.builtIn, ...parameters.chosenFor({ query })]);
  const unset = query.parameters.filter(({ name }) => !values.has(name.toLowerCase()));
  const text = unset.reduceRight(
    (sql, { start, end }) => `${sql.slice(0, start)} ${NO_VALUE} ${sql.slice(end)}`,
    query.text,
  );
  return bindFilter(unset.length > 0 ? parseQuery(text, query.dialect) : query, values, []);
}
