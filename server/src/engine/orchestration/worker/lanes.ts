/** The per-connection limit. A workflow keeps to it by the width of its lanes, and all workflows together by slots. */
import type { BatchStep } from '../../../catalog/model/workspace';
import { selectorSources } from '../../../catalog/sources/selectors';
import { groupBy } from '../../../common/group-by';
import type { Endpoint } from '../../../db/common/connector';
import { capabilitiesOf } from '../../../db/registry';
import type { Project } from '../../runtime/project';
import type { WorkUnit } from '../../runtime/units';
import type { Placement } from '../../state/run-parts';

/** Keeps a workflow well below Temporal's limit of pending activities. */
const MOST_AT_ONCE = 1000;

export function limitsOf(
  { catalog: { temporal } }: Project,
  endpoints: Pick<Endpoint, 'name' | 'kind'>[],
): Map<string, number> {
  const limitOf = (name: string): number => temporal?.connectionLimits.get(name) ?? temporal?.connectionLimit ?? 1;
  // An embedded database has a single session.
  return new Map(endpoints.map(({ name, kind }) => [name, capabilitiesOf({ kind }).singleSession ? 1 : limitOf(name)]));
}

/** A workspace's schemas keep their order, since a later one's prescript may rely on an earlier one. */
export function placeUnits(project: Project, step: BatchStep, units: WorkUnit[]): ({ name: string } & Placement)[] {
  const inOrder = step.kind === 'populate';
  const jobs = Math.min(MOST_AT_ONCE, (step.kind === 'load' ? step.request.jobs : undefined) ?? Infinity);
  const apart = [...groupBy(units, ({ reads }) => (inOrder ? '' : reads[0]?.name)).values()];
  // Each lane takes at least one job. Where they share a lane, the slots alone keep the connections' limits.
  const lanes = apart.length > jobs ? [units] : apart;
  const share = Math.floor(jobs / lanes.length);
  return lanes.flatMap((own, lane) => {
    const width = inOrder ? 1 : Math.min(share, own.length, ...limitsOf(project, own[0]?.reads ?? []).values());
    return own.flatMap(({ name: unitName, objects }, unit) =>
      objects.map((name) => ({ name, unitName, lane, unit, width })),
    );
  });
}

/** What a step may read while it is planned, or while it runs as a whole. */
export function connectionsOf(project: Project, step: BatchStep): Endpoint[] {
  const { catalog } = project;
  const selectors = sourceSelectors(project, step);
  const sources =
    selectors === 'all' ? [...catalog.sources.values()] : selectors.flatMap((it) => selectorSources(catalog, it));
  // The step itself reports one that can't be used.
  return sources.flatMap(({ connection }) => project.usableEndpoint(connection) ?? []);
}

function sourceSelectors({ catalog }: Project, step: BatchStep): string[] | 'all' {
  switch (step.kind) {
    case 'merge':
    case 'sql':
    case 'run':
      return [];
    case 'publish':
      return [step.request.object];
    case 'populate':
      return [...(catalog.workspaces.get(step.request.workspace)?.schemas.values() ?? [])].flatMap((it) => [
        ...it.keys(),
      ]);
    default: {
      const selectors = step.kind === 'extract' ? step.request.sources : step.request.selectors;
      return selectors.length > 0 ? selectors : 'all';
    }
  }
}
