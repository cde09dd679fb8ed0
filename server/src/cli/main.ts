import { CommanderError, type Command } from 'commander';
import { UsageFailure } from '../protocol/failure';
import { Output } from './display/output';
import { reportFailure } from './invocation/failure';
import type { Terminal } from './invocation/terminal';
import { createProgram } from './program';

export interface Surroundings extends Pick<Terminal, 'cwd' | 'env' | 'clock'> {
  stdout: NodeJS.WritableStream;
  stderr: NodeJS.WritableStream;
  /** Rejects with an error that nothing else caught. */
  crashed?: Promise<never>;
}

/** Runs one command, and answers with its exit code once its output has left: a pipe takes that at its reader's pace. */
export async function runCli(args: string[], { crashed, ...around }: Surroundings): Promise<number> {
  const [stdout, stderr] = [new Output(around.stdout), new Output(around.stderr)];
  const terminal: Terminal = { ...around, stdout, stderr, exitCode: 0 };
  const program = createProgram(terminal);
  try {
    await Promise.race([program.parseAsync(args, { from: 'user' }), ...(crashed ? [crashed] : [])]);
  } catch (error) {
    if (!(error instanceof CommanderError)) reportFailure(error, program);
    else if (error.exitCode !== 0) reportFailure(usageFailure(error, program), program);
  }
  await stdout.flush();
  // EPIPE only means that the reader, such as `head`, has seen enough.
  if (stdout.failure && stdout.failure.code !== 'EPIPE') {
    stderr.labelled('error', `The output is incomplete: ${stdout.failure.message}.`);
    terminal.exitCode = 1;
  }
  await stderr.flush();
  return terminal.exitCode;
}

function usageFailure(error: CommanderError, program: Command): UsageFailure {
  const help = [program.name(), ...commandNames(program, program.args), '--help'].join(' ');
  if (error.code === 'commander.help') return new UsageFailure(`Name one of the commands that ${help} lists.`);
  const complaint = error.message.replace(/^error: /, '').replaceAll('\n', ' ');
  return new UsageFailure(`${complaint}\nSee ${help}.`);
}

/** The leading words that name commands, such as `batch run`. */
function commandNames(parent: Command, [word, ...rest]: string[]): string[] {
  const command = parent.commands.find((candidate) => candidate.name() === word);
  return command ? [command.name(), ...commandNames(command, rest)] : [];
}

if (require.main === module) {
  const { argv, stdout, stderr } = process;
  const crashed = new Promise<never>((_resolve, reject) => process.once('uncaughtException', reject));
  // A stuck connection must not hold the process.
  void runCli(argv.slice(2), { cwd: process.cwd(), stdout, stderr, crashed }).then((code) => process.exit(code));
}
