import { CommanderError, type Command } from 'commander';
import { UsageFailure } from '../protocol/failure';
import { exitAfterOutput } from './display/output';
import { reportFailure } from './failure';
import { createProgram } from './program';

const program = createProgram();

function fail(error: unknown): void {
  if (!(error instanceof CommanderError)) reportFailure(error, program);
  else if (error.exitCode !== 0) reportFailure(usageFailure(error), program);
}

function usageFailure(error: CommanderError): UsageFailure {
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

process.once('uncaughtException', (error) => {
  fail(error);
  void exitAfterOutput();
});

void program.parseAsync().catch(fail).then(exitAfterOutput);
