/** Looks runs up wherever they are shown: in the target, or beside one that another process has open. */
import type { Session } from '../../db/common/session';
import { isInUse } from '../../db/connect';
import { Failure } from '../../protocol/failure';
import type { RunReport } from '../../protocol/runs';
import { withExistingState } from '../state/existing-state';
import { readRuns } from '../state/runs';
import type { Project } from './project';
import { statusFilesOf } from './status-files';

type Reader = (state: Session, runId: string | undefined) => Promise<RunReport[]>;

export async function findRuns(
  project: Project,
  signal: AbortSignal,
  runId?: string,
  read: Reader = readRuns,
): Promise<RunReport[]> {
  const target = project.target();
  const files = statusFilesOf(target);
  if (files && ((await isInUse(target)) || (await files.liveRuns()).length > 0)) {
    const posted = (await files.runs()).filter((run) => runId === undefined || run.runId === runId);
    if (posted.length > 0) return posted;
  }
  return (await withExistingState(target, signal, (state) => read(state, runId))) ?? [];
}

export async function findRun(project: Project, signal: AbortSignal, runId: string, read?: Reader): Promise<RunReport> {
  const [run] = await findRuns(project, signal, runId, read);
  if (run) return run;
  throw new Failure(`There is no run "${runId}" in ${project.targetLabel()}. "tidemark runs" lists the recent ones.`);
}
