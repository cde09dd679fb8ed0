import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { RunReport } from '../../server/src/protocol/runs';
import { runsOf } from '../database/batch/fixture';
import { jsonOf, type RunningCli } from '../support/cli';
import { GATE_FUNCTION } from '../support/gate';
import { createProject, type Project, type Settings } from '../support/project';
import { until } from '../support/until';
import { sharedTemporal, type Temporal } from './server';

const bundles = mkdtempSync(join(tmpdir(), 'tidemark-workflow-'));
process.once('exit', () => rmSync(bundles, { recursive: true, force: true }));
const BUNDLE_ONCE = {
  NODE_OPTIONS: `--import ${pathToFileURL(join(__dirname, 'bundle-once.mjs')).href}`,
  TIDEMARK_TEST_BUNDLE: join(bundles, 'bundle.json'),
};

/** A view of 20,000 rows that stops at the gate before its last. */
export function gatedView(name: string): string {
  return `create view ${name} as select n as id, repeat('x', 100) as v from generate_series(1, 20000) n
    where case when n = 20000 then public.gate() else true end;`;
}

/** A project with a task queue of its own. */
export class Cluster {
  readonly taskQueue = randomUUID();
  private readonly workers = new Set<unknown>();

  constructor(
    readonly project: Project,
    readonly temporal: Temporal,
  ) {
    project.env.TEMPORAL_ADDRESS = `127.0.0.1:${temporal.port}`;
  }

  catalog(objects: Record<string, Settings>, top: Settings, temporal: Settings = {}): void {
    const settings = { temporal: { address: '${TEMPORAL_ADDRESS}', taskQueue: this.taskQueue, ...temporal } };
    this.project.catalog(objects, {}, { settings, ...top });
  }

  /** Starts a worker on a copy of the catalog, as on a machine of its own, and waits until it listens. */
  async worker(name: string, { args = [] as string[], edit = (text: string) => text } = {}): Promise<RunningCli> {
    const { project } = this;
    project.write(
      join(name, 'main.catalog.yaml'),
      edit(readFileSync(join(project.folder, 'main.catalog.yaml'), 'utf8')),
    );
    for (const file of project.files().filter((it) => it.startsWith('.env'))) {
      cpSync(join(project.folder, file), join(project.folder, name, file));
    }
    const running = project.startWith(BUNDLE_ONCE, 'worker', '-C', name, ...args);
    const ended = running.done.then(({ stderr }) => stderr);
    const request = { namespace: 'default', taskQueue: { name: this.taskQueue }, taskQueueType: 2 };
    // The first compiles its workflow, which on a busy machine takes longer than any other wait may.
    for (const before = this.workers.size; this.workers.size === before;) {
      assert.equal(await Promise.race([ended, sleep(250)]), undefined);
      const { pollers } = await this.temporal.client.workflowService.describeTaskQueue(request);
      for (const { identity } of pollers) this.workers.add(identity);
    }
    return running;
  }

  /** Starts a command whose work soon goes to another worker if one falls silent. */
  impatient(...args: string[]): RunningCli {
    return this.project.startWith({ TIDEMARK_PEER_TIMEOUT: '6s' }, ...args, '--json');
  }

  async report(...args: string[]): Promise<RunReport> {
    return jsonOf(await this.project.run(...args, '--json'));
  }

  async run(runId: string | undefined): Promise<RunReport> {
    return (await runsOf(this.project, runId ?? 'none'))[0] as RunReport;
  }

  latest(kind: RunReport['kind']): Promise<RunReport> {
    return until(`a ${kind}`, async () => (await runsOf(this.project)).find((run) => run.kind === kind));
  }

  ended(runId: string): Promise<RunReport> {
    return until('the run to end', () => this.run(runId).then((run) => (run.status === 'running' ? undefined : run)));
  }

  /** Each history of the run's workflow, oldest first, with every payload decoded. */
  async histories({ workflow }: RunReport): Promise<{ events: number; text: string }[]> {
    const { client } = this.temporal;
    const id = workflow?.id ?? '';
    await client.workflow
      .getHandle(id)
      .result()
      .catch(() => undefined);
    const found = [];
    for (let runId: string | undefined; runId !== '';) {
      const events = (await client.workflow.getHandle(id, runId).fetchHistory()).events ?? [];
      found.unshift({ events: events.length, text: textsIn(events).join('\n') });
      runId = events[0]?.workflowExecutionStartedEventAttributes?.continuedExecutionRunId ?? '';
    }
    return found;
  }
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (value instanceof Uint8Array) return [Buffer.from(value).toString()];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

export async function createCluster(sourceSql: string): Promise<Cluster> {
  const [project, temporal] = await Promise.all([createProject(GATE_FUNCTION + sourceSql), sharedTemporal()]);
  return new Cluster(project, temporal);
}
