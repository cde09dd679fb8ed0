import { Option, type Command } from 'commander';
import { explain, UsageFailure } from '../../protocol/failure';
import type { FromJob, ToJob } from '../../protocol/jobs';
import { runInEngine } from '../invocation/perform';

type Start = Extract<ToJob, { type: 'start' }>;

/**
 * How long a job whose editor has gone may take to roll back, and to reopen an embedded database for its record.
 * After that the database rolls back, on losing the process.
 */
const ORPHAN_GRACE_MS = 40_000;

/** The editor forks this command for each job, and talks to it over IPC. */
export function addJob(program: Command): void {
  program.command('job', { hidden: true }).action(serve);
}

async function serve(): Promise<void> {
  if (!process.send) throw new UsageFailure('The job command serves the editor. See tidemark --help for the others.');
  const controller = new AbortController();
  for (const event of ['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.on(event, () => controller.abort());
  // No one is left to kill a job that is stuck.
  process.once('disconnect', () => setTimeout(() => process.exit(1), ORPHAN_GRACE_MS).unref());
  const start = await listen(controller);
  await send(start ? await answer(start, controller.signal) : { type: 'failure', message: 'Stopped on request.' });
}

/** Answers with the job to run, or with nothing if it is called off first. */
function listen(controller: AbortController): Promise<Start | undefined> {
  return new Promise((resolve) => {
    controller.signal.addEventListener('abort', () => resolve(undefined));
    process.on('message', (message: ToJob) => (message.type === 'start' ? resolve(message) : controller.abort()));
    if (!process.connected) controller.abort();
  });
}

async function answer({ kind, request, scope }: Start, signal: AbortSignal): Promise<FromJob> {
  try {
    const result = await runInEngine(kind, request, {
      ...scope,
      signal,
      emit: (event) => void send({ type: 'event', event }),
    });
    return { type: 'result', result };
  } catch (error) {
    return { type: 'failure', ...explain(error) };
  }
}

/** Resolves once the message has left. It can only fail when the editor is gone, and then no one is left to tell. */
function send(message: FromJob): Promise<void> {
  return new Promise((resolve) => process.send?.(message, undefined, undefined, () => resolve()));
}

export function addLsp(program: Command): void {
  program
    .command('lsp')
    .description('run the language server, for editors other than VS Code')
    .option('--stdio', 'talk over standard input and output (the default)')
    // Editors add this by themselves.
    .addOption(new Option('--clientProcessId <pid>', 'exit when this process does').hideHelp())
    .action(async () => {
      const { serveStdio } = await import('../../lsp/stdio.js');
      serveStdio();
      // The server ends the process itself, when the editor says so or goes away.
      await new Promise(() => undefined);
    });
}
