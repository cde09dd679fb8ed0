import type { Command } from 'commander';
import type { JobResults } from '../protocol/jobs';
import { stdout } from './display/output';
import { perform } from './perform';

export function addAbort(program: Command): void {
  program
    .command('abort')
    .description('stop a run, wherever it was started, and roll back what it has not committed')
    .argument('<run>', "a run's id")
    .action((runId: string, _options: object, command: Command) =>
      perform(command, { kind: 'abort', request: { runId }, show, failed: ({ status }) => status === 'running' }),
    );
}

function show({ runId, status }: JobResults['abort']): void {
  if (status === 'aborted') stdout.print(`Run ${runId} was aborted. What had not been committed was rolled back.`);
  else if (status === 'running') stdout.print(`Run ${runId} was asked to stop, and has not yet. See "tidemark runs".`);
  else stdout.print(`Run ${runId} ${status} before it could be aborted.`);
}
