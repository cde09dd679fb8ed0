import type { ObjectMetadata } from '../catalog/metadata';
import type { CatalogSource } from '../catalog/model';
import type { Endpoint } from '../db/endpoint';
import { describeEndpoint } from '../db/resolve-endpoint';
import type { Description } from '../db/source';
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
    ...(await opened.describe()),
    identity: await opened.identity(),
    endpoint,
  }));
  if (!isTargetToo(project, endpoint)) return survey;
  // Otherwise "*" would take up the copies that the last load made, and load them onto themselves.
  const isCopy = (object: ObjectMetadata): boolean =>
    object.schema === source.schema && object.fields.some((field) => field.name === LOADED_AT);
  return { ...survey, metadata: { ...survey.metadata, objects: survey.metadata.objects.filter((o) => !isCopy(o)) } };
}

function isTargetToo(project: Project, endpoint: Endpoint): boolean {
  const place = (of: Endpoint): string =>
    of.kind === 'postgres'
      ? describeEndpoint({ ...of, name: '', keywords: { ...of.keywords, user: '' } })
      : of.directory;
  try {
    return place(project.target()) === place(endpoint);
  } catch {
    // Extraction does not need a target that works.
    return false;
  }
}
