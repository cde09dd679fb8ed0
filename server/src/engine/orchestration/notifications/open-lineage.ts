/** A run's start or end as an OpenLineage event. */
import { createHash } from 'node:crypto';
import { version } from '../../../../../package.json';
import type { CatalogObject } from '../../../catalog/model/model';
import { parseName, partText } from '../../../common/name-pattern';
import type { Endpoint } from '../../../db/common/connector';
import { connectorOf } from '../../../db/registry';
import type { ObjectReport, RunReport } from '../../../protocol/runs';
import { TARGET_DIALECT } from '../../../sql/filter';
import type { Project } from '../../runtime/project';

const SPEC = 'https://openlineage.io/spec';
const PRODUCER = `urn:tidemark:${version}`;
const EVENT_TYPES = { running: 'START', succeeded: 'COMPLETE', skipped: 'COMPLETE', failed: 'FAIL', aborted: 'ABORT' };

interface Dataset {
  namespace: string;
  name: string;
}

/** A server's bare address gets the path that the standard gives its API. */
export function lineageUrl(url: URL): URL {
  return url.pathname === '/' ? Object.assign(new URL(url), { pathname: '/api/v1/lineage' }) : url;
}

export function lineageEvent(run: RunReport, project: Project): object {
  const { runId, kind, status, batch, parentRunId, stepKey, objects } = run;
  const namespace = project.variables('OPENLINEAGE_NAMESPACE') || `tidemark-${run.environment}`;
  const name = parentRunId === undefined ? (batch ?? kind) : `${batch}.${kind}-${stepKey?.slice(0, 6)}`;
  const errors = [
    run.error ?? [],
    objects.flatMap((it) => (it.error === null ? [] : `${it.name}: ${it.error}`)),
  ].flat();
  const facets = {
    parent:
      parentRunId &&
      facet('1-0-1', 'ParentRunFacet', { run: { runId: uuidOf(parentRunId) }, job: { namespace, name: batch } }),
    errorMessage:
      errors[0] &&
      facet('1-0-1', 'ErrorMessageRunFacet', { message: errors.join('\n'), programmingLanguage: 'JavaScript' }),
  };
  const known = new Map([...project.analysis.objects.values()].flat().map((object) => [object.name, object]));
  const flows = objects.flatMap((report) =>
    report.status === 'succeeded' ? (flowOf(run, report, known.get(report.name), project) ?? []) : [],
  );
  return {
    eventType: EVENT_TYPES[status],
    eventTime: status === 'running' ? run.startedAt : (run.finishedAt ?? new Date().toISOString()),
    producer: PRODUCER,
    schemaURL: `${SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent`,
    run: { runId: uuidOf(runId), facets },
    job: { namespace, name },
    inputs: flows.map(({ input }) => input),
    outputs: flows.map(({ output }) => output),
  };
}

/** Which column came from which tells a reader which of many inputs each output has. */
function flowOf(
  { kind }: RunReport,
  report: ObjectReport,
  object: CatalogObject | undefined,
  project: Project,
): { input: Dataset; output: object } | undefined {
  const [owner = '', ...path] = (parseName(report.name) ?? []).map(partText);
  const from =
    kind === 'merge' ? project.target() : project.usableEndpoint(project.catalog.sources.get(owner)?.connection ?? '');
  if (!from || report.table === undefined || (kind !== 'load' && kind !== 'merge')) return undefined;
  const input = datasetOf(
    from,
    kind === 'merge' ? [project.catalog.replications.get(owner)?.schema ?? owner, ...path] : path,
  );
  const loaded = kind === 'load' ? (object?.fields ?? []).filter(({ enabled }) => enabled) : [];
  const fields = loaded.map(
    ({ metadata: { name }, column }) => [column, { inputFields: [{ ...input, field: name }] }] as const,
  );
  const output = {
    ...datasetOf(project.target(), [report.table]),
    facets:
      fields.length > 0
        ? { columnLineage: facet('1-2-0', 'ColumnLineageDatasetFacet', { fields: Object.fromEntries(fields) }) }
        : {},
    outputFacets: {
      outputStatistics: facet('1-0-2', 'OutputStatisticsOutputDatasetFacet', {
        rowCount: report.inserted + report.updated,
      }),
    },
  };
  return { input, output };
}

/** As dbt and Airflow name them: the server is the namespace, and the name starts with the database. */
function datasetOf(endpoint: Endpoint, path: string[]): Dataset {
  const address = connectorOf(endpoint).address(endpoint);
  const [, scheme, server, database] = /^(\w+:\/\/)(?:.*@)?(.+?)(?:\/([^/]*))?$/.exec(address) ?? [];
  if (scheme === undefined) return { namespace: address, name: path.join('.') };
  const hasDatabase =
    database === undefined || (path.length === 2 && path[0] === database && !endpointHasSchemas(endpoint));
  return { namespace: scheme + server, name: [...(hasDatabase ? [] : [database]), ...path].join('.') };
}

function endpointHasSchemas(endpoint: Endpoint): boolean {
  return connectorOf(endpoint).dialect === TARGET_DIALECT;
}

function facet(release: string, name: string, content: object): object {
  return { _producer: PRODUCER, _schemaURL: `${SPEC}/facets/${release}/${name}.json#/$defs/${name}`, ...content };
}

/** The same in every process that meets the run. */
function uuidOf(runId: string): string {
  const hex = createHash('sha1').update(`tidemark ${runId}`).digest('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-5${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}
