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

/** Those that the process which has an embedded target open shows beside it. */
export async function findPostedRuns(project: Project): Promise<RunReport[]> {
  const target = project.target();
  const files = statusFilesOf(target);
  return files && ((await isInUse(target)) || (await files.liveRuns()).length > 0) ? files.runs() : [];
}

export async function findRun(
  project: Project,
  signal: AbortSignal,
  runId: string,
  read: Reader = readRuns,
): Promise<RunReport> {
  const posted = (await findPostedRuns(project)).find((run) => run.runId === runId);
  const run = posted ?? (await withExistingState(project.target(), signal, (state) => read(state, runId)))?.[0];
  if (run) return run;
  throw new Failure(`There is no run "${runId}" in ${project.targetLabel()}. "tidemark runs" lists the recent ones.`);
}
