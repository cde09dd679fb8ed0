import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { liveClaims, ownClaim } from '../../db/common/claims';
import type { Endpoint } from '../../db/common/connector';
import { connectorOf } from '../../db/registry';
import { replaceFile } from '../../folder/replace-file';
import type { RunReport } from '../../protocol/runs';
import { RUNS_LISTED } from '../state/runs';
import type { StatusStore } from './status-table';

/** Undefined for a server, whose runs are all in its tables. */
export function statusFilesOf(target: Endpoint): StatusFiles | undefined {
  const database = connectorOf(target).folder?.(target);
  return database === undefined ? undefined : new StatusFiles(database);
}

/** A target that serves one process shows its runs to the others in files beside the database. */
class StatusFiles implements StatusStore {
  private readonly folder: string;

  constructor(private readonly database: string) {
    this.folder = join(database, 'runs');
  }

  async post(run: RunReport): Promise<boolean> {
    // Whether to create the database is for the job to decide.
    if (!existsSync(this.database)) return false;
    await replaceFile(this.liveFile(run), JSON.stringify(run));
    return existsSync(this.abortFile(run.runId));
  }

  async close(ended: RunReport): Promise<void> {
    if (!existsSync(this.database)) return;
    try {
      await replaceFile(join(this.folder, `ended-${ended.runId}`), JSON.stringify(ended));
    } finally {
      await replaceFile(this.liveFile(ended), undefined);
    }
    const stale = (await this.endedFiles()).slice(0, -RUNS_LISTED);
    for (const file of [this.abortFile(ended.runId), ...stale]) await replaceFile(file, undefined);
  }

  /** Those whose process is alive. */
  async liveRuns(): Promise<RunReport[]> {
    if (!existsSync(this.folder)) return [];
    return readReports(liveClaims(this.folder, /^live-[^.]+/).map(({ file }) => file));
  }

  /** The live runs and the latest that ended, newest first. */
  async runs(): Promise<RunReport[]> {
    // In this order, a run that ends meanwhile is not missed.
    const all = [...(await this.liveRuns()), ...(await readReports(await this.endedFiles()))];
    const latest = new Map(all.map((run) => [run.runId, run]));
    return [...latest.values()].sort((a, b) => b.startedAt.localeCompare(a.startedAt));
  }

  requestAbort(runId: string): Promise<void> {
    return replaceFile(this.abortFile(runId), '');
  }

  private liveFile({ runId }: RunReport): string {
    return join(this.folder, ownClaim(`live-${runId}`));
  }

  private abortFile(runId: string): string {
    return join(this.folder, `abort-${runId}`);
  }

  /** Oldest first. */
  async endedFiles(): Promise<string[]> {
    const names = existsSync(this.folder) ? await readdir(this.folder) : [];
    return names
      .filter((name) => name.startsWith('ended-'))
      .sort()
      .map((name) => join(this.folder, name));
  }
}

/** A file can go between being listed and being read. */
async function readReports(files: string[]): Promise<RunReport[]> {
  const read = async (file: string): Promise<RunReport> => JSON.parse(await readFile(file, 'utf8')) as RunReport;
  return (await Promise.all(files.map((file) => read(file).catch(() => [])))).flat();
}
