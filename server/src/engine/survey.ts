import { selectObjects } from '../catalog';
import { declaredFileSets, resolveFileObjects, untypedFields, withheldFields } from '../catalog/file-settings';
import type { ObjectMetadata } from '../catalog/metadata';
import type { CatalogObject, CatalogSource } from '../catalog/model';
import { fieldsNamed, resolveFields } from '../catalog/resolve-fields';
import { settingOf } from '../catalog/resolve-object';
import type { Endpoint } from '../db/endpoint';
import { describeEndpoint } from '../db/resolve-endpoint';
import { leadsTo } from '../db/same-database';
import type { Description, FileCatalog, FileSettings } from '../db/source';
import type { Connections } from './connections';
import { LOADED_AT } from './load/columns';
import type { Project } from './project';

/** A source as it is right now. */
export interface Survey extends Description {
  endpoint: Endpoint;
  identity: string;
}

/** `selectors` spare a source that must be scanned the objects that are not asked for. */
export async function surveySource(
  project: Project,
  source: CatalogSource,
  connections: Connections,
  selectors: string[] = [],
): Promise<Survey> {
  project.refuseErrors((about) => about.source === source.name && about.objects === undefined);
  const endpoint = project.endpoint(source.connection);
  const isScanned = endpoint.kind === 'csv' || endpoint.kind === 'sqlite';
  const survey = await connections.survey(endpoint, async (opened) => ({
    ...(await opened.describe(isScanned ? fileCatalog(project, source, selectors) : undefined)),
    identity: await opened.identity(),
    endpoint,
  }));
  // Otherwise "*" would take up the copies that the last load made, and load them onto themselves.
  const isCopy = (object: ObjectMetadata): boolean =>
    object.schema === source.schema && object.fields.some((field) => field.name === LOADED_AT);
  if (!survey.metadata.objects.some(isCopy) || !(await isTargetToo(project, survey, connections))) return survey;
  return { ...survey, metadata: { ...survey.metadata, objects: survey.metadata.objects.filter((o) => !isCopy(o)) } };
}

function fileCatalog({ catalog, saved }: Project, source: CatalogSource, selectors: string[]): FileCatalog {
  const savedFields = new Map(saved.metadata.get(source.name)?.objects.map(({ name, fields }) => [name, fields]));
  const settingsOf = ({ metadata, enabled, options, origins }: CatalogObject): FileSettings => ({
    enabled,
    options,
    saved: savedFields.get(metadata.name),
    declaredTypes: (names) =>
      new Map(
        resolveFields(untypedFields(names), origins.fields).flatMap(({ metadata: { name }, type }) =>
          type === undefined ? [] : [[name, type] as const],
        ),
      ),
    withheld: withheldFields(origins.fields),
    watermark: (names) => fieldsNamed(settingOf(origins, 'watermark') ?? '', untypedFields(names))[0]?.name,
  });
  return {
    sets: declaredFileSets(catalog, source),
    settings: (names) => {
      const objects = resolveFileObjects(catalog, source, names);
      // A first metadata file is written from this survey, so it needs every object.
      const isNarrowed = selectors.length > 0 && saved.metadata.has(source.name);
      const wanted = new Set(isNarrowed ? selectors.flatMap((it) => selectObjects(objects, it)) : objects);
      return new Map(
        objects.map((object) => [
          object.metadata.name,
          { ...settingsOf(object), enabled: object.enabled && wanted.has(object) },
        ]),
      );
    },
  };
}

async function isTargetToo(project: Project, survey: Survey, connections: Connections): Promise<boolean> {
  const place = (of: Endpoint): string =>
    of.kind === 'postgres'
      ? describeEndpoint({ ...of, name: '', keywords: { ...of.keywords, user: '' } })
      : of.kind === 'embedded'
        ? of.directory
        : of.kind;
  try {
    const target = project.target();
    if (place(target) === place(survey.endpoint)) return true;
    // The source may be the target's pooler or standby.
    if (target.kind !== 'postgres' || !survey.server) return false;
    return await connections.targets.use(target, (session) => leadsTo(session, survey));
  } catch {
    // Extraction does not need a target that works.
    return false;
  }
}
