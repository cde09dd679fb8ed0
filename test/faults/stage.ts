import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { RunReport } from '../../server/src/protocol/runs';
import { startCli, type CliResult, type RunningCli } from '../support/cli';
import type { Database, Session } from '../support/postgres';
import { History } from './history';
import { expectSame } from './oracle';
import type { Peer } from './peer';
import type { Random } from './random';
import { Finding, type Observation, type Side, type Unit, type Workload } from './workload';
import { Writer } from './writer';

const LOCK_NOT_AVAILABLE = '55P03';
/** Only keeps a run that hangs from stopping the harness. */
const HANG_MS = 60_000;

export interface Outcome {
  result: CliResult;
  /** For each unit. */
  states: ('before' | 'after')[];
}

/** Sets a fault up for a run that has just started. What it returns is called after the run, to clear the fault. */
export type Disturbance = (run: RunningCli) => () => Promise<void>;

/** One workload's databases and catalog, from empty. Every run on it is judged. */
export class Stage {
  private readonly observations = new Map<Unit, Observation>();

  private constructor(
    private readonly workload: Workload,
    private readonly peers: Record<Side, Peer>,
    private readonly databases: Record<Side, Database>,
    private readonly folder: string,
    private readonly writer: Writer,
  ) {}

  static async create(workload: Workload, peers: Record<Side, Peer>, root: string, rows: number, random: Random) {
    const source = await peers.source.server.createDatabase();
    const databases = { source, target: await peers.target.server.createDatabase() };
    const folder = join(root, source.name);
    mkdirSync(folder);
    const catalog = {
      connections: { source: '${SOURCE}', target: '${TARGET}' },
      target: 'target',
      ...workload.catalog,
    };
    writeFileSync(join(folder, 'faults.catalog.yaml'), stringify(catalog));
    const writer = new Writer(databases[workload.written], new History(workload.tables, rows, random));
    await writer.create();
    const stage = new Stage(workload, peers, databases, folder, writer);
    if (workload.setUp) expectSuccess('The set-up', await stage.command(workload.setUp));
    return stage;
  }

  /** A run while the source keeps changing. */
  async run(disturb?: Disturbance): Promise<Outcome> {
    await this.observe();
    await this.writer.start();
    const from = this.writer.history.last;
    const result = await this.command(this.workload.command, disturb).finally(() => this.writer.stop());
    if (!disturb) expectSuccess('An undisturbed run', result);
    return { result, states: await this.judge(from, result) };
  }

  /** A run while the source stands still, after which the target must be up to date. */
  async catchUp(): Promise<void> {
    await this.observe();
    const result = await this.command(this.workload.command);
    expectSuccess('The next run', result);
    await this.judge(this.writer.history.last, result);
    if (this.workload.command[0] === 'load') expectSuccess('verify', await this.command(['verify']));
  }

  async remove(): Promise<void> {
    for (const side of ['source', 'target'] as const) await this.peers[side].server.dropDatabase(this.databases[side]);
    rmSync(this.folder, { recursive: true });
  }

  /** Notes how the units stand that the last run changed. */
  private async observe(): Promise<void> {
    const target = await this.databases.target.session();
    for (const unit of this.workload.units) {
      if (!this.observations.has(unit)) this.observations.set(unit, await unit.observe(target, this.writer.history));
    }
    await target.close();
  }

  private async judge(from: number, result: CliResult): Promise<Outcome['states']> {
    const target = await this.databases.target.session();
    // What the session of a killed run still locks, it has not committed. The next run is then judged from the same start.
    if (result.signal) await target.query(`set lock_timeout = '100ms'`);
    const states: Outcome['states'] = [];
    for (const unit of this.workload.units) {
      const state = await this.judgeUnit(unit, target, from, result).catch((error: unknown) => {
        if ((error as { code?: string }).code === LOCK_NOT_AVAILABLE) return 'before' as const;
        throw error instanceof Finding ? new Finding(`${unit.name}: ${error.message}`) : error;
      });
      if (state === 'after') this.observations.delete(unit);
      states.push(state);
    }
    await target.close();
    return states;
  }

  private async judgeUnit(unit: Unit, target: Session, from: number, result: CliResult) {
    const observation = this.observations.get(unit);
    if (!observation) throw new Error(`${unit.name} was not observed before the run.`);
    const reports = reportsOf(result).filter((report) => unit.owns(report));
    const succeeded = reports.filter(({ status }) => status === 'succeeded');
    const state = await observation.judge(target, { history: this.writer.history, from }, succeeded);
    if (result.code === 0) expectSame('The run succeeded, and reported on it', succeeded.length > 0, true);
    if (reports.length > 0) {
      const said = reports.map(({ status, error }) => [status, error].join(' ')).join(', ');
      expectSame(`Reported as ${said}, it is as`, state, succeeded.length > 0 ? 'after' : 'before');
    }
    return state;
  }

  private async command(args: string[], disturb?: Disturbance): Promise<CliResult> {
    const { source, target } = this.peers;
    const run = startCli(this.folder, [...args, '--json'], {
      SOURCE: source.proxy.route(this.databases.source.url),
      TARGET: target.proxy.route(this.databases.target.url),
      TIDEMARK_PEER_TIMEOUT: disturb ? '1s' : '3s',
    });
    const clear = disturb?.(run);
    let timer: NodeJS.Timeout | undefined;
    const result = await Promise.race([
      run.done,
      new Promise<undefined>((resolve) => (timer = setTimeout(resolve, HANG_MS, undefined))),
    ]);
    clearTimeout(timer);
    const sessions = result ? [] : [...(await source.sessions()), ...(await target.sessions())];
    run.kill('SIGKILL');
    await clear?.();
    if (!result) throw new Finding(`${args.join(' ')} hung. Its sessions:\n${sessions.join('\n')}`);
    const output = result.stdout + result.stderr;
    const crashed = /^\s+at .*:\d+:\d+\)?$/m.test(output) || (result.signal !== 'SIGKILL' && result.stdout === '');
    if (crashed) throw new Finding(`It ended with a stack or no report (exit ${result.code}):\n${output}`);
    if ([source, target].some(({ server }) => output.includes(server.login.password))) {
      throw new Finding('It printed a password.');
    }
    return result;
  }
}

function reportsOf({ signal, stdout }: CliResult): RunReport['objects'] {
  return signal ? [] : ((JSON.parse(stdout) as Partial<RunReport>).objects ?? []);
}

function expectSuccess(what: string, result: CliResult): void {
  if (result.code === 0) return;
  const errors = reportsOf(result).flatMap(({ name, error }) => (error ? [`${name}: ${error}`] : []));
  throw new Finding(`${what} failed: ${errors.join('\n') || result.stdout + result.stderr}`);
}
