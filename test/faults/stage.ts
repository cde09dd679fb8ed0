import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { ObjectReport } from '../../server/src/protocol/runs';
import type { CliResult } from '../support/cli';
import type { Disturbance, Peers, Volumes } from './disturbance';
import { kills } from './fault';
import type { History } from './history';
import { expectSame } from './oracle';
import type { Reader, Source, Target } from './places/place';
import { postgresTarget } from './places/postgres';
import { locally, type Executor } from './places/runner';
import type { Servers } from './places/servers';
import { Finding, type Observation, type Unit, type Workload } from './workload';
import { Writer } from './writer';

const LOCK_NOT_AVAILABLE = '55P03';
/** Only keeps a run that hangs from stopping the harness. */
const HANG_MS = 180_000;
/** They are paced by the run's requests and not by the clock, so a busy machine has no more to do. */
const STEPS_IN_A_RUN = 3;

interface Ended extends CliResult {
  reports: ObjectReport[];
}

export interface Outcome {
  result: Ended;
  /** For each unit. */
  states: ('before' | 'after')[];
}

/** One workload's databases and catalog, from empty. Every run on it is judged. */
export class Stage {
  readonly peers: Peers = {};
  /** What the last commands printed on standard error. */
  readonly printed: string[] = [];
  private readonly observations = new Map<Unit, Observation>();

  private constructor(
    readonly workload: Workload,
    private readonly folder: string,
    private readonly places: { source: Source; target: Target; temporal: Executor },
    private readonly writer: Writer,
  ) {
    for (const side of ['source', 'target', 'temporal'] as const)
      if (places[side].peer) this.peers[side] = places[side].peer;
  }

  static async create(workload: Workload, servers: Servers, root: string, history: History): Promise<Stage> {
    const folder = await mkdtemp(join(root, `${workload.name}-`));
    const site = { servers, folder, history };
    const target = await (workload.target ?? postgresTarget)(site);
    const source = await workload.source(site, target);
    const catalog = {
      connections: { source: '${SOURCE}', target: '${TARGET}' },
      target: 'target',
      ...workload.catalog,
    };
    await writeFile(join(folder, 'faults.catalog.yaml'), stringify(catalog));
    const writer = new Writer(source, history);
    await writer.finish();
    const executor = await (workload.executor ?? locally)(site, {
      SOURCE: source.url,
      TARGET: target.url,
      ...source.env,
    });
    const stage = new Stage(workload, folder, { source, target, temporal: executor }, writer);
    if (workload.setUp) expectSuccess('The set-up', await stage.command(workload.setUp));
    return stage;
  }

  /** A run while the source keeps changing. */
  async run(disturbance: Disturbance): Promise<Outcome> {
    await this.observe();
    await this.writer.step();
    const from = this.writer.history.last;
    const stopWriting = this.keepWriting(disturbance.volumes);
    const result = await this.command(this.workload.command, disturbance.timeout, disturbance).finally(stopWriting);
    await this.writer.finish();
    return { result, states: await this.judge(from, result, disturbance.vanished) };
  }

  /** A run while the source stands still, after which the target must be up to date. */
  async catchUp(timeout?: string): Promise<void> {
    await this.observe();
    const result = await this.command(this.workload.command, timeout);
    expectSuccess('A run with no fault', result);
    await this.judge(this.writer.history.last, result, false);
  }

  /** The traffic of a run that has something to do, and no fault. */
  async measure(): Promise<Volumes> {
    await this.writer.finish();
    const take = () =>
      Object.fromEntries(Object.entries(this.peers).map(([side, peer]) => [side, peer.traffic.take()]));
    take();
    await this.catchUp();
    return take();
  }

  async verify(): Promise<void> {
    if (this.workload.command[0] === 'load') expectSuccess('verify', await this.command(['verify']));
  }

  /** Ends the sessions that a run left. */
  async settle(): Promise<void> {
    for (const { peer } of [this.places.source, this.places.target]) await peer?.settle(false);
  }

  async remove(): Promise<void> {
    const { temporal, source, target } = this.places;
    await temporal.remove();
    await this.settle();
    await source.remove();
    await target.remove();
    await rm(this.folder, { recursive: true });
  }

  private keepWriting(volumes: Volumes): () => void {
    const side = this.peers.source ? 'source' : 'target';
    const every = Math.ceil((volumes[side]?.request ?? 1) / (STEPS_IN_A_RUN + 1));
    let due = Math.ceil(Math.random() * every);
    let left = STEPS_IN_A_RUN;
    const count = (_packet: Buffer, direction: string) => {
      if (direction !== 'toServer' || --due > 0 || left-- <= 0) return;
      due = every;
      void this.writer.step();
    };
    this.peers[side]?.proxy.on('packet', count);
    return () => void this.peers[side]?.proxy.off('packet', count);
  }

  /** Notes how the units stand that have not been observed since they changed. */
  private async observe(reader?: Reader): Promise<void> {
    const units = this.workload.units.filter((unit) => !this.observations.has(unit));
    if (units.length === 0) return;
    if (!reader) return this.places.target.look((target) => this.observe(target));
    for (const unit of units) this.observations.set(unit, await unit.observe(reader, this.writer.history));
  }

  private judge(from: number, result: Ended, mayBeLocked: boolean): Promise<Outcome['states']> {
    return this.places.target.look(async (target) => {
      // What the session of a vanished run still locks, it has not committed. The next run is then judged from the same start.
      await target.query(`set lock_timeout = ${mayBeLocked ? 200 : 0}`);
      const states: Outcome['states'] = [];
      for (const unit of this.workload.units) {
        const state = await this.judgeUnit(unit, target, from, result).catch((error: unknown) => {
          if ((error as { code?: string }).code === LOCK_NOT_AVAILABLE) return 'before' as const;
          throw error instanceof Finding ? new Finding(`${unit.name}: ${error.message}`) : error;
        });
        if (state === 'after') this.observations.delete(unit);
        states.push(state);
      }
      await this.observe(target);
      return states;
    });
  }

  private async judgeUnit(unit: Unit, target: Reader, from: number, result: Ended) {
    const observation = this.observations.get(unit);
    if (!observation) throw new Error(`${unit.name} was not observed before the run.`);
    const reports = result.reports.filter((report) => unit.owns(report));
    const succeeded = reports.filter(({ status }) => status === 'succeeded');
    const state = await observation.judge(target, { history: this.writer.history, from }, succeeded);
    if (result.code === 0) expectSame('The run succeeded, and reported on it', succeeded.length > 0, true);
    if (reports.length > 0) {
      const said = reports.map(({ status, error }) => [status, error].join(' ')).join(', ');
      expectSame(`Reported as ${said}, it is as`, state, succeeded.length > 0 ? 'after' : 'before');
    }
    return state;
  }

  private async command(args: string[], timeout = '60s', disturbance?: Disturbance): Promise<Ended> {
    const executor = this.places.temporal;
    const servers = Object.values(this.peers).flatMap(({ server }) => server ?? []);
    const run = executor.start([...args, '--json'], timeout, disturbance?.faults.some(kills) ?? false);
    disturbance?.arm(run);
    let timer: NodeJS.Timeout | undefined;
    const result = await Promise.race([
      run.done,
      new Promise<undefined>((resolve) => (timer = setTimeout(resolve, HANG_MS, undefined))),
    ]);
    clearTimeout(timer);
    if (!result) {
      const sessions = await Promise.all(servers.map((server) => server.sessions()));
      await Promise.all([run.kill(), disturbance?.disarm()]);
      throw new Finding(`${args.join(' ')} hung. Its sessions:\n${sessions.flat().join('\n')}`);
    }
    await disturbance?.disarm();
    this.printed.push(`$ ${args.join(' ')}\n${result.stderr}`);
    const output = result.stdout + result.stderr;
    const crashed = /^\s+at .*:\d+:\d+\)?$/m.test(output) || (result.signal !== 'SIGKILL' && result.stdout === '');
    if (crashed) throw new Finding(`It ended with a stack or no report (exit ${result.code}):\n${output}`);
    if (servers.some(({ password }) => output.includes(password))) throw new Finding('It printed a password.');
    const reports = await executor.reports(result);
    await disturbance?.settle();
    return { ...result, reports };
  }
}

export function errorsOf({ reports, stdout }: Ended): string {
  const errors = reports.flatMap(({ name, error }) => (error ? [`${name}: ${error}`] : []));
  return (
    errors.join(' ') ||
    [...stdout.matchAll(/"(?:error|message)": ?("(?:[^"\\]|\\.)*")/g)].map(([, text]) => text).join(' ')
  );
}

function expectSuccess(what: string, result: Ended): void {
  if (result.code !== 0) throw new Finding(`${what} failed: ${errorsOf(result) || result.stdout}`);
}
