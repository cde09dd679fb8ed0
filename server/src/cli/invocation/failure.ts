import { inspect } from 'node:util';
import type { Command } from 'commander';
import { detailOf, explain, Failure, UsageFailure, withRemedy } from '../../protocol/failure';
import type { RunReport } from '../../protocol/runs';
import { OutputEnded } from '../display/output';
import { REMEDIES } from '../display/remedies';
import { globalOptions } from './options';
import { terminalOf } from './terminal';

const RUN_COMMANDS = ['load', 'extract', 'verify', 'merge', 'populate', 'batch'] as const;

/** The user stopped the command before it had anything to report. */
export class Interruption extends Failure {
  override name = 'Interruption';
}

/** Says once why a command ended without a result, and sets the exit code. */
export function reportFailure(error: unknown, program: Command): void {
  // The exit says what became of the output.
  if (error instanceof OutputEnded) return;
  const { json, debug, env } = globalOptions(program);
  const terminal = terminalOf(program);
  const { stdout, stderr } = terminal;
  const failure = detailOf(error);
  const unexpected = !(error instanceof Failure);
  const message =
    withRemedy(explain(error), REMEDIES) +
    (unexpected && !debug ? ' (unexpected; --debug shows where it happened)' : '');
  const kind = RUN_COMMANDS.find((name) => name === program.args[0]);
  if (!json) stderr.labelled('error', message);
  else if (kind) stdout.printJson({ ...unstartedRun(kind, env, error, message), failure });
  else stdout.printJson({ error: message, failure });
  if (debug) stderr.print(stacksOf(error));
  terminal.exitCode = error instanceof UsageFailure ? 2 : 1;
}

/** A script that reads a run's `status` and `objects` must find them whatever went wrong. */
function unstartedRun(kind: RunReport['kind'], environment = 'default', error: unknown, message: string): object {
  const status = error instanceof Interruption ? 'aborted' : 'failed';
  return { runId: null, kind, status, environment, target: null, error: message, objects: [] };
}

/** Stacks only: an error's other properties can hold a connection's password. */
export function stacksOf(error: unknown): string {
  if (!(error instanceof Error)) return inspect(error, { depth: -1 });
  const stack = error.stack ?? error.message;
  return error.cause === undefined ? stack : `${stack}\nCaused by ${stacksOf(error.cause)}`;
}
