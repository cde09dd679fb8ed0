import { CommanderError } from 'commander';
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
  if (error.code === 'commander.help') return new UsageFailure('Name one of the commands that tidemark --help lists.');
  const complaint = error.message.replace(/^error: /, '').replaceAll('\n', ' ');
  const command = program.commands.find((candidate) => candidate.name() === program.args[0]);
  return new UsageFailure(`${complaint}\nSee tidemark ${command ? `${command.name()} ` : ''}--help.`);
}

process.once('uncaughtException', (error) => {
  fail(error);
  void exitAfterOutput();
});

void program.parseAsync().catch(fail).then(exitAfterOutput);
