import type { Command } from 'commander';
import type { LogReport, LogRequest } from '../../protocol/operations';
import { printableLine } from '../display/text';
import { perform } from '../invocation/perform';
import type { Terminal } from '../invocation/terminal';

const COMMANDS = [
  { name: 'setup', kind: 'logSetup', does: 'show what the server needs and the SQL, or run that', done: 'is set up' },
  { name: 'drop', kind: 'logDrop', does: 'show, or remove, what was set up in the source', done: 'is dropped' },
] as const;

export function addLog(program: Command): void {
  const log = program.command('log').description("set up or drop the reading of a source's log");
  for (const { name, kind, does, done } of COMMANDS) {
    log
      .command(name)
      .description(does)
      .argument('<source>', "the source's name")
      .option('--yes', 'run the SQL')
      .option('--connection <name>', "run it as this connection (default: the source's)")
      .action((source: string, { yes, connection }: Omit<LogRequest, 'source'>, command: Command) =>
        perform(command, {
          kind,
          request: { source, yes, connection },
          show: (report, terminal) => showLog(report, terminal, done),
          failed: ({ status }) => status === 'failed',
        }),
      );
  }
}

function showLog(report: LogReport, { stdout, stderr }: Terminal, done: string): void {
  const { source, connection, needs, statements, notes, status, environment, target } = report;
  stdout.print(`Environment: ${environment}. Target: ${target}. Connection: ${connection}.\n`);
  for (const { need, problem } of needs)
    stdout.print(printableLine(`${problem === null ? 'ok     ' : 'missing'}  ${need}`));
  if (needs.length > 0) stdout.print();
  for (const statement of statements) stdout.print(`${printableLine(statement)};\n`);
  for (const note of notes) stdout.print(printableLine(note));
  for (const { problem } of needs) if (problem !== null) stderr.labelled('error', printableLine(problem));
  const endings = {
    failed: 'Nothing was created.',
    listed: 'Nothing was changed. To run this, add --yes.',
    applied: `The log of ${source} ${done}.`,
    unchanged: `The log of ${source} ${done}, with nothing to run.`,
  };
  stdout.print(printableLine(endings[status]));
}
