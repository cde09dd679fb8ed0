import assert from 'node:assert/strict';
import { schedule } from '../../../server/src/engine/orchestration/schedules/schedule';
import { runJob } from '../../../server/src/engine/run-job';
import type { JobEvent } from '../../../server/src/protocol/runs';
import type { Project, Settings } from '../../support/project';
import { createStaging, replicate, stagingTable } from '../../support/replication';

export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;

/** Runs the scheduler in this process, at times that are counted from its creation. */
export class Controller {
  readonly events: JobEvent[] = [];
  private readonly start = Date.now();

  constructor(readonly project: Project) {}

  private context(signal = new AbortController().signal) {
    const { folder, env } = this.project;
    return { folder, secrets: env, signal, emit: (event: JobEvent) => void this.events.push(event) };
  }

  attempt(offset: number) {
    const clock = { now: () => new Date(this.start + offset), sleep: () => assert.fail('One wake does not sleep.') };
    return schedule({ once: true }, this.context(), clock);
  }

  /** One wake, which must succeed. Gives the number of records that each of its runs read. */
  async at(offset: number) {
    const { runs, errors } = await this.attempt(offset);
    const objects = runs.flatMap((run) => run.objects);
    assert.deepEqual([...errors, ...objects.flatMap(({ error }) => error ?? [])], []);
    return objects.map(({ read }) => read);
  }

  /** Takes one step in each sleep, stops after the last, and gives the sleeps' lengths. */
  async loop(...steps: (() => unknown)[]) {
    const stop = new AbortController();
    const sleeps: number[] = [];
    let time = this.start;
    const sleep = async (milliseconds: number) => {
      time += milliseconds;
      await steps[sleeps.push(milliseconds) - 1]?.();
      if (sleeps.length === steps.length) stop.abort();
    };
    await schedule({}, this.context(stop.signal), { now: () => new Date(time), sleep });
    return sleeps;
  }

  async status() {
    const [table] = (await runJob('replicationStatus', { selectors: [] }, this.context())).tables;
    assert.ok(table);
    return table;
  }

  notices() {
    return this.events.flatMap((event) => (event.type === 'notice' ? event.message : [])).join('\n');
  }
}

/** The replicated table `sap.t`, with two records in staging. */
export async function controlled(settings: Settings = {}) {
  const project = await createStaging(
    `${stagingTable('t')} insert into sap.t values (1, 1, 'I', 'a'), (2, 2, 'I', 'b')`,
  );
  replicate(project, { t: {} }, settings);
  const stage = (values: string) => project.target.query(`insert into sap.t values ${values}`);
  return { project, controller: new Controller(project), stage };
}

export async function column(project: Project, sql: string) {
  return (await project.target.query(sql)).flat().join();
}
