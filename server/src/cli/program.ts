import { Command } from 'commander';
import { version } from '../../../package.json';
import { addAbort } from './abort';
import { addAudit } from './audit';
import { addBatch } from './batch';
import { addCheck } from './check';
import { addExtract } from './extract';
import { addInit } from './init';
import { addJob } from './job';
import { addLevel } from './level';
import { addLoad } from './load';
import { addLsp } from './lsp';
import { addMerge } from './merge';
import { addPopulate } from './populate';
import { addProfile } from './profile';
import { addPublish } from './publish';
import { addQuery } from './query';
import { addRejects } from './rejects';
import { addRuns } from './runs';
import { addSchedule } from './schedule';
import { addVerify } from './verify';
import { addWatermark } from './watermark';

const COMMANDS = [
  addInit,
  addCheck,
  addExtract,
  addLoad,
  addVerify,
  addWatermark,
  addLevel,
  addProfile,
  addPublish,
  addMerge,
  addPopulate,
  addBatch,
  addAbort,
  addSchedule,
  addAudit,
  addRuns,
  addRejects,
  addQuery,
  addLsp,
  addJob,
];

/** Every command with its options. Wrong usage is thrown as a `CommanderError`. */
export function createProgram(): Command {
  const program = new Command('tidemark')
    .description('Check a catalog of sources, and load it into PostgreSQL.')
    .option('-C <dir>', "the catalog's folder (default: the current one)")
    .option('--env <name>', 'lay .env.<name> over .env')
    .option('--json', 'print one JSON document on standard output')
    .option('--debug', 'show the stack of a failure')
    .version(version)
    .configureHelp({ showGlobalOptions: true })
    // Commander's complaints take the same road as every other failure, so that --json covers them too.
    .configureOutput({ outputError: () => undefined })
    .exitOverride();

  for (const add of COMMANDS) add(program);
  return program;
}
