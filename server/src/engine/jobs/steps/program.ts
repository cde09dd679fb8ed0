/** A batch's `run` step. */
import { stripVTControlCharacters } from 'node:util';
import type { StepRequests } from '../../../catalog/model/workspace';
import { expandVariables } from '../../../common/variables';
import { Failure, messageOf } from '../../../protocol/failure';
import type { ObjectReport, RunReport } from '../../../protocol/runs';
import { Parameters } from '../../read/parameters';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { objectReport, secondsSince } from '../../runtime/reports';
import { withRun, type Run } from '../../runtime/run';
import { secretHider } from '../../runtime/secrets';
import { runToEnd } from './child-process';

const CHARACTERS_KEPT = 64 * 1024;
/** Far short of where a long line was cut, so that no half of a secret is left to show. */
const CUT_LINE = 8 * 1024;

export async function runProgram(request: StepRequests['run'], context: JobContext): Promise<RunReport> {
  const project = await Project.open(context);
  const [name = ''] = request.command;
  return withRun({ kind: 'run', project, context }, async (run) => {
    await run.begin(() => Promise.resolve(), { firstContact: false });
    run.announce([name]);
    const started = performance.now();
    const hide = await secretHider(project, context);
    let output = '';
    const onLine = (raw: string, isCut: boolean): void => {
      const hidden = hide(stripVTControlCharacters(raw));
      const line = isCut ? `${hidden.slice(0, Math.min(CUT_LINE, hidden.length / 2))}…` : hidden;
      output += `${line}\n`;
      if (output.length > 2 * CHARACTERS_KEPT) output = output.slice(-CHARACTERS_KEPT - 1);
      run.notify(`${name} | ${line}`);
    };
    const report = await launch(request, run, onLine).catch((error: unknown) => run.failure(name, error));
    const kept = output.length > CHARACTERS_KEPT ? `…${output.slice(-CHARACTERS_KEPT)}` : output;
    const last = kept.trimEnd().split('\n').at(-1)?.slice(0, 500);
    if (report.error !== null && last) report.error += ` Its last line: ${last}`;
    run.add({ ...report, output: kept, seconds: secondsSince(started) });
    return run.report;
  });
}

async function launch(
  { command, env = {} }: StepRequests['run'],
  run: Run,
  onLine: (line: string, isCut: boolean) => void,
): Promise<ObjectReport> {
  const { project, context, report } = run;
  const [name = ''] = command;
  const parameters = new Parameters(project, undefined, run.time);
  const own = Object.entries(env).map(
    ([key, text]) => [key, expandVariables(text, project.variables, `the step's "env"`)] as const,
  );
  const ending = await runToEnd({
    command: command.map((argument) => parameters.withRunTime(argument)),
    cwd: project.folder,
    env: {
      ...(context.env ?? process.env),
      // The editor sets it to start the engine.
      ELECTRON_RUN_AS_NODE: undefined,
      ...Object.fromEntries(own),
      TIDEMARK_BATCH: report.batch,
      TIDEMARK_ENVIRONMENT: report.environment,
      TIDEMARK_RUN_ID: report.parentRunId,
      TIDEMARK_STEP_RUN_ID: report.runId,
      TIDEMARK_RUN_DATE: parameters.withRunTime('$run_date'),
      TIDEMARK_RUN_TIME: parameters.withRunTime('$run_time'),
    },
    signal: context.signal,
    onLine,
  }).catch((cause: unknown) => {
    throw new Failure(startProblem(name, cause), { cause });
  });
  context.signal.throwIfAborted();
  if (ending.code === 0) return objectReport(name, 'succeeded');
  throw new Failure(ending.code === null ? `It was ended by ${ending.signal}.` : `It exited with code ${ending.code}.`);
}

function startProblem(name: string, cause: unknown): string {
  const code = cause instanceof Error && 'code' in cause ? cause.code : undefined;
  if (code === 'EACCES') return `"${name}" may not be run. Make it executable, or name its interpreter first.`;
  if (code !== 'ENOENT') return `"${name}" could not be started. ${messageOf(cause)}.`;
  const hint = /\s/.test(name) ? ' No shell reads the step, so give each argument as an item of its own.' : '';
  return `There is no program "${name}" on the PATH, or at that path from the catalog's folder.${hint}`;
}
