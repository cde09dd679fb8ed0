import { runJob } from '../../../server/src/engine/run-job';
import type { RunReport } from '../../../server/src/protocol/runs';
import { GATE_FUNCTION } from '../../support/gate';
import { createProject, type Project, type Settings } from '../../support/project';
import { until } from '../../support/until';

/** `slow` stops at the gate after most of its rows, and `broken` fails until `divisor` is fixed. */
const SOURCE = `${GATE_FUNCTION}
  create table a (id int primary key, v text); insert into a values (1, 'a'), (2, 'b');
  create table days (id int primary key, v date);
  insert into days select n, date '2030-01-01' + n - 1 from generate_series(1, 9) n;
  create table divisor as select 0 as n;
  create view broken as select 1 / n as id, 'x'::text as v from divisor;
  create view slow as select n as id, repeat('x', 100) as v from generate_series(1, 20000) n
    where case when n = 20000 then public.gate() else true end;`;

const OBJECTS = { a: {}, broken: {}, slow: {}, days: { where: 'v = $run_date' } };

export async function withBatches(batches: Record<string, Settings>, top: Settings = {}) {
  const project = await createProject(SOURCE);
  project.catalog(OBJECTS, {}, { batches, ...top });
  return project;
}

export function contextOf({ folder, env }: Project, signal = new AbortController().signal) {
  return { folder, secrets: env, signal, emit: () => undefined };
}

export function statuses(run: RunReport) {
  return [run.status, ...run.objects.map(({ status }) => status)];
}

export async function runsOf(project: Project, runId?: string) {
  return (await runJob('runs', { runId }, contextOf(project))).runs;
}

/** The running run of that kind, once it shows rows. */
export function underWay(project: Project, kind: RunReport['kind']) {
  return until(`a ${kind} with rows`, async () =>
    (await runsOf(project)).find((run) => run.kind === kind && run.progress?.some(({ rows }) => rows > 0)),
  );
}
