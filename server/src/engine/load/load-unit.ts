/** One object's part of a load, which this process or a worker performs. */
import type { Endpoint } from '../../db/endpoint';
import type { LoadRequest, ObjectReport } from '../../protocol/jobs';
import type { Level } from '../../protocol/levels';
import { Connections } from '../connections';
import type { JobContext } from '../context';
import { confirmLevel } from '../levels/in-force';
import { loadStatistics } from '../profile/load-statistics';
import { progressOf } from '../progress';
import type { Project } from '../project';
import { once } from '../retry/once';
import { Run } from '../run';
import type { WorkUnit } from '../units';
import { explainLongKey } from './keys';
import { loadObject } from './load-object';
import { refuseSourceTable } from './ownership';
import type { LoadPlan } from './plan';
import { RejectedRows } from './rejected-rows';

export const LOAD_TYPES = { managed: 'data', registered: 'statistics', addressed: 'metadata' } as const;

export interface Load {
  request: LoadRequest;
  context: JobContext;
  project: Project;
  target: Endpoint;
  connections: Connections;
  run: Run;
}

export function unitOf(job: Load, plan: LoadPlan, level: Level): WorkUnit {
  const { name } = plan.object;
  const perform: WorkUnit['perform'] = async (context) => {
    const connections = new Connections(context.signal, 'yes', context);
    const own = { ...job, context, connections, run: new Run('load', job.project, context) };
    const report = await loadOne(own, plan, level).finally(() => connections.close());
    return { objects: [{ ...report, loadType: LOAD_TYPES[level] }], error: null };
  };
  return { name, objects: [name], reads: [plan.survey.endpoint], perform };
}

export async function loadOne(job: Load, plan: LoadPlan, level: Level): Promise<ObjectReport> {
  const { context, connections, run } = job;
  const { name } = plan.object;
  const { runId } = run.report;
  const rejects = RejectedRows.of(runId, plan);
  const attempt = (): Promise<ObjectReport> => {
    rejects.reset();
    return connections.sources.use(plan.survey.endpoint, (source) =>
      connections.targets.use(job.target, async (target) => {
        await refuseSourceTable(plan, target);
        return (level === 'managed' ? loadObject : loadStatistics)({
          runId,
          plan,
          source,
          target,
          rejects,
          vet: plan.dryRun ? undefined : () => confirmLevel(target, name, level),
          purge: job.request.purgeDisabled ? { confirmed: job.request.yes === true } : undefined,
          progress: progressOf(context, plan.object),
        });
      }),
    );
  };
  try {
    return await once({ context, name, runId, target: job.target }, attempt);
  } catch (error) {
    return { ...run.failure(name, explainLongKey(error, plan)), rejected: rejects.count };
  } finally {
    rejects.discard();
  }
}
