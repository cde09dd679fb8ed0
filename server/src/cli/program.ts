import { Command, Help } from 'commander';
import { version } from '../../../package.json';
import { addObjects, addSuggest } from './commands/advice';
import { addJob, addLsp } from './commands/editors';
import { addAudit, addLevel } from './commands/levels';
import { addLog } from './commands/log';
import { addQuery, addRejects, addRuns } from './commands/look';
import { addLoad, addMerge, addPublish, addVerify, addWatermark } from './commands/move-rows';
import { addNotify, addPrune, addStatus } from './commands/operations';
import { addPopulate } from './commands/populate';
import { addProfile } from './commands/profile';
import { addCheck, addExtract, addInit } from './commands/set-up';
import { addAbort, addBatch, addSchedule, addWorker } from './commands/unattended';
import { attachTerminal, type Terminal } from './invocation/terminal';

/** By their heading in the help. */
const COMMANDS = {
  'Set up:': [addInit, addExtract, addObjects, addSuggest, addCheck, addLog],
  'Move rows:': [addLoad, addMerge, addPopulate, addPublish],
  'Look at the result:': [addStatus, addQuery, addVerify, addRuns, addRejects, addProfile],
  'Change what is loaded:': [addWatermark, addLevel, addAudit, addPrune],
  'Run unattended:': [addBatch, addSchedule, addWorker, addAbort, addNotify],
  'Other:': [addLsp, addJob],
};

const FIRST_STEPS = `
To try it with no database server:
  tidemark init my-shop --sample
  tidemark -C my-shop load`;

/** Every command with its options. Wrong usage is thrown as a `CommanderError`. */
export function createProgram(terminal: Terminal): Command {
  const program = new Command('tidemark')
    .description('Check a catalog of sources, and load it into PostgreSQL.')
    .option('-C <dir>', "the catalog's folder (default: the current one)")
    .option('--env <name>', 'lay .env.<name> over .env')
    .option('--json', 'print one JSON document on standard output')
    .option('--debug', 'show the stack of a failure')
    .version(version)
    .addHelpText('after', FIRST_STEPS)
    .configureHelp({ showGlobalOptions: true, subcommandTerm: termOf })
    // Commander's complaints take the same road as every other failure, so that --json covers them too.
    .configureOutput({
      outputError: () => undefined,
      writeOut: (text) => terminal.stdout.stream.write(text),
      writeErr: (text) => terminal.stderr.stream.write(text),
    })
    .exitOverride();

  attachTerminal(program, terminal);
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const add of commands) add(program);
  }
  return program.helpCommand('help [command]', "show a command's arguments and options");
}

/** Without Commander's "[options]", which leaves the descriptions too little of a line. */
function termOf(command: Command): string {
  return new Help().subcommandTerm(command).replace(' [options]', '');
}
