import { Failure } from '../protocol/failure';
import type { JobRequests, JobResults } from '../protocol/jobs';
import type { JobContext } from './context';
import { Project } from './project';
import { withExistingState } from './state/existing-state';
import { readRuns } from './state/runs';

export async function runs({ runId }: JobRequests['runs'], context: JobContext): Promise<JobResults['runs']> {
  const project = await Project.open(context);
  const found = (await withExistingState(project.target(), context.signal, (state) => readRuns(state, runId))) ?? [];
  if (runId !== undefined && found.length === 0) {
    throw new Failure(`There is no run "${runId}" in ${project.targetLabel()}. "tidemark runs" lists the recent ones.`);
  }
  return { runs: found };
}
