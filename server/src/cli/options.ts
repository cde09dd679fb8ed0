import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { JobScope } from '../protocol/jobs';

/** The options that every command takes. */
export interface GlobalOptions {
  C?: string;
  env?: string;
  json?: boolean;
  debug?: boolean;
}

export function globalOptions(command: Command): GlobalOptions {
  return command.optsWithGlobals<GlobalOptions>();
}

export function scopeOf(command: Command): JobScope {
  const options = globalOptions(command);
  return { folder: resolve(options.C ?? '.'), environment: options.env };
}
