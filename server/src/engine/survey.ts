import { declaredFileSets, resolveFileObjects, untypedFields } from '../catalog/file-settings';
import type { ObjectMetadata } from '../catalog/metadata';
import type { CatalogObject, CatalogSource } from '../catalog/model';
import { fieldsNamed, resolveFields } from '../catalog/resolve-fields';
import { settingOf } from '../catalog/resolve-object';
import type { Endpoint } from '../db/endpoint';
import { describeEndpoint } from '../db/resolve-endpoint';
import type { Description, FileCatalog, FileSettings } from '../db/source';
import type { Connections } from './connections';
import { LOADED_AT } from './load/columns';
import type { Project } from './project';

/** A source as it is right now. */
export interface Survey extends Description {
  endpoint: Endpoint;
  identity: string;
}

export async function surveySource(project: Project, source: CatalogSource, connections: Connections): Promise<Survey> {
  project.refuseErrors((about) => about.source === source.name && about.objects === undefined);
  const endpoint = project.endpoint(source.connection);
  const survey = await connections.sources.use(endpoint, async (opened) => ({
    ...(await opened.describe(endpoint.kind === 'csv' ? fileCatalog(project, source) : undefined)),
    identity: await opened.identity(),
    endpoint,
  }));
  if (!isTargetToo(project, endpoint)) return survey;
  // Otherwise "*" would take up the copies that the last load made, and load them onto themselves.
  const isCopy = (object: ObjectMetadata): boolean =>
    object.schema === source.schema && object.fields.some((field) => field.name === LOADED_AT);
  return { ...survey, metadata: { ...survey.metadata, objects: survey.metadata.objects.filter((o) => !isCopy(o)) } };
}

function fileCatalog({ catalog, saved }: Project, source: CatalogSource): FileCatalog {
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
    watermark: (names) => fieldsNamed(settingOf(origins, 'watermark') ?? '', untypedFields(names))[0]?.name,
  });
  return {
    sets: declaredFileSets(catalog, source),
    settings: (names) =>
      new Map(resolveFileObjects(catalog, source, names).map((object) => [object.metadata.name, settingsOf(object)])),
  };
}

function isTargetToo(project: Project, endpoint: Endpoint): boolean {
  const place = (of: Endpoint): string =>
    of.kind === 'postgres'
      ? describeEndpoint({ ...of, name: '', keywords: { ...of.keywords, user: '' } })
      : of.kind === 'embedded'
        ? of.directory
        : of.kind;
  try {
    return place(project.target()) === place(endpoint);
  } catch {
    // Extraction does not need a target that works.
    return false;
  }
}
