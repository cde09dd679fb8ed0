/** An embedded target serves one process, so its runs are shown to the others in files beside the database. */
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { liveClaims, ownClaim } from '../../db/claims';
import type { EmbeddedEndpoint } from '../../db/endpoint';
import { replaceFile } from '../../folder/replace-file';
import type { RunReport } from '../../protocol/jobs';
import { RUNS_LISTED } from '../state/runs';
import type { Board } from './board';

export class FileBoard implements Board {
  constructor(private readonly target: EmbeddedEndpoint) {}

  async post(run: RunReport): Promise<boolean> {
    // Whether to create the database is for the job to decide.
    if (!existsSync(this.target.directory)) return false;
    await replaceFile(this.liveFile(run), JSON.stringify(run));
    return existsSync(abortFile(this.target, run.runId));
  }

  async close(ended: RunReport): Promise<void> {
    if (!existsSync(this.target.directory)) return;
    try {
      await replaceFile(join(folderOf(this.target), `ended-${ended.runId}`), JSON.stringify(ended));
    } finally {
      await replaceFile(this.liveFile(ended), undefined);
    }
    const stale = (await endedFiles(this.target)).slice(0, -RUNS_LISTED);
    for (const file of [abortFile(this.target, ended.runId), ...stale]) await replaceFile(file, undefined);
  }

  private liveFile({ runId }: RunReport): string {
    return join(folderOf(this.target), ownClaim(`live-${runId}`));
  }
}

/** Those whose process is alive. */
export async function liveRuns(target: EmbeddedEndpoint): Promise<RunReport[]> {
  if (!existsSync(folderOf(target))) return [];
  return readReports(liveClaims(folderOf(target), /^live-[^.]+/).map(({ file }) => file));
}

/** The live runs and the latest that ended, newest first. */
export async function postedRuns(target: EmbeddedEndpoint): Promise<RunReport[]> {
  // In this order, a run that ends meanwhile is not missed.
  const all = [...(await liveRuns(target)), ...(await readReports(await endedFiles(target)))];
  const latest = new Map(all.map((run) => [run.runId, run]));
  return [...latest.values()].sort((a, b) => b.startedAt.localeCompare(a.startedAt));
}

export function postAbortRequest(target: EmbeddedEndpoint, runId: string): Promise<void> {
  return replaceFile(abortFile(target, runId), '');
}

function folderOf({ directory }: EmbeddedEndpoint): string {
  return join(directory, 'runs');
}

function abortFile(target: EmbeddedEndpoint, runId: string): string {
  return join(folderOf(target), `abort-${runId}`);
}

/** Oldest first. */
async function endedFiles(target: EmbeddedEndpoint): Promise<string[]> {
  const folder = folderOf(target);
  const names = existsSync(folder) ? await readdir(folder) : [];
  return names
    .filter((name) => name.startsWith('ended-'))
    .sort()
    .map((name) => join(folder, name));
}

/** A file can go between being listed and being read. */
async function readReports(files: string[]): Promise<RunReport[]> {
  const read = async (file: string): Promise<RunReport> => JSON.parse(await readFile(file, 'utf8')) as RunReport;
  return (await Promise.all(files.map((file) => read(file).catch(() => [])))).flat();
}
