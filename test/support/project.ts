import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import type { Clock } from '../../server/src/engine/runtime/clock';
import type { JobKind, JobResults } from '../../server/src/protocol/jobs';
import type { ObjectReport, RunReport } from '../../server/src/protocol/runs';
import { jsonOf, runCli, startCli, type CliResult, type RunningCli } from './cli';
import {
  sharedPostgres,
  sharedSourcePostgres,
  type Database,
  type PostgresServer,
  type Row,
  type Side,
} from './postgres';

export type Settings = Record<string, unknown>;

const open: Project[] = [];
let isRunning = false;

/** For a test that uses up a job's attempts: the pauses between them take no time. */
export const NO_PAUSES: Clock = { now: () => new Date(), sleep: () => Promise.resolve() };

/**
 * A catalog folder with a source and a target database of its own. The source is named `shop`, so the source table
 * `t` arrives as `shop.t`. The catalog reaches them through `SHOP_URL` and `LAKE_URL` in `env`.
 */
export class Project {
  readonly folder = mkdtempSync(join(tmpdir(), 'tidemark-project-'));
  /** The whole environment of the command line, beside PATH and HOME. */
  readonly env: Record<string, string>;
  clock: Clock | undefined;
  private readonly started: RunningCli[] = [];

  constructor(
    /** The target's server, which is also the source's unless that is to be of another version. */
    readonly server: PostgresServer,
    readonly sourceServer: PostgresServer,
    readonly source: Database,
    readonly target: Database,
  ) {
    this.env = { SHOP_URL: source.url, LAKE_URL: target.url };
  }

  serverOf(side: Side): PostgresServer {
    return side === 'source' ? this.sourceServer : this.server;
  }

  /** Writes the catalog: the source's objects, its other settings, and other top-level keys. */
  catalog(objects: Record<string, Settings | null>, source: Settings = {}, top: Settings = {}): void {
    const connections = { shop: '${SHOP_URL}', lake: '${LAKE_URL}' };
    const catalog = { connections, target: 'lake', sources: { shop: { ...source, objects } }, ...top };
    this.write('main.catalog.yaml', stringify(catalog, { aliasDuplicateObjects: false }));
  }

  write(path: string, text: string): void {
    mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    writeFileSync(join(this.folder, path), text);
  }

  /** The names at the top of the folder. */
  files(): string[] {
    return readdirSync(this.folder).sort();
  }

  start(...args: string[]): RunningCli {
    return this.startWith({}, ...args);
  }

  /** With further variables for this one process. */
  startWith(env: Record<string, string>, ...args: string[]): RunningCli {
    const running = startCli(this.folder, args, { ...this.env, ...env });
    this.started.push(running);
    return running;
  }

  /** Commands that overlap are processes of their own, as they are for a user. */
  async run(...args: string[]): Promise<CliResult> {
    if (isRunning) return this.start(...args).done;
    isRunning = true;
    return runCli(this.folder, args, this.env, this.clock).finally(() => (isRunning = false));
  }

  /** Runs a command that must succeed. */
  async json<K extends JobKind>(command: K, ...args: string[]): Promise<JobResults[K]> {
    const result = await this.run(command, ...args, '--json');
    assert.equal(result.code, 0, result.stdout + result.stderr);
    return jsonOf(result);
  }

  /** Runs a load of one object that must succeed. */
  async load(...args: string[]): Promise<ObjectReport> {
    return onlyObject(await this.json('load', ...args));
  }

  /** Runs a load that must fail. */
  async failedRun(...args: string[]): Promise<RunReport> {
    const result = await this.run('load', ...args, '--json');
    assert.equal(result.code, 1, result.stdout + result.stderr);
    return jsonOf(result);
  }

  /** Runs a load of one object that must fail, and gives its error. */
  async loadError(...args: string[]): Promise<string> {
    const { status, error } = onlyObject(await this.failedRun(...args));
    assert.equal(status, 'failed');
    return error ?? '';
  }

  /** Rows of a loaded table, ordered by the columns asked for. */
  rows(table = 't', columns = 'id, v'): Promise<Row[]> {
    return this.target.query(`select ${columns} from shop.${table} order by ${columns}`);
  }

  /** The target's schemas, beyond those of a new database. */
  async targetSchemas(): Promise<Row> {
    const sql = `select nspname from pg_namespace where nspname !~ '^(pg_|public$|information_schema$)' order by 1`;
    return (await this.target.query(sql)).flat();
  }

  async remove(): Promise<void> {
    this.started.forEach((running) => running.kill('SIGKILL'));
    await Promise.all(this.started.map((running) => running.done));
    await Promise.all([this.sourceServer.dropDatabase(this.source), this.server.dropDatabase(this.target)]);
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** A project that lasts until the current test ends, with `sourceSql` run in its source. */
export async function createProject(sourceSql = '', { sourceIsWritten = false } = {}): Promise<Project> {
  const forSource = sourceIsWritten ? sharedPostgres : sharedSourcePostgres;
  const [server, sourceServer] = await Promise.all([sharedPostgres(), forSource()]);
  const [source, target] = await Promise.all([sourceServer.createDatabase(), server.createDatabase()]);
  const project = new Project(server, sourceServer, source, target);
  open.push(project);
  if (sourceSql) await source.query(sourceSql);
  return project;
}

export async function removeProjects(): Promise<void> {
  await Promise.all(open.splice(0).map((project) => project.remove()));
}

export function onlyObject(run: RunReport): ObjectReport {
  const [object, ...others] = run.objects;
  assert.ok(object && others.length === 0, `Expected one object: ${JSON.stringify(run)}`);
  return object;
}

/** The report of the object whose name ends in `.name`. */
export function objectNamed(run: RunReport, name: string): ObjectReport {
  const object = run.objects.find((candidate) => candidate.name.endsWith(`.${name}`));
  assert.ok(object, `Expected a report for ${name}: ${JSON.stringify(run)}`);
  return object;
}

/** What a load changed, with the zeros left out. */
export function changes({ inserted, updated, deleted }: ObjectReport): Record<string, number> {
  return Object.fromEntries(Object.entries({ inserted, updated, deleted }).filter(([, count]) => count !== 0));
}
