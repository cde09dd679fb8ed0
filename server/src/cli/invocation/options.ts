import { resolve } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import type { JobScope, LoadRequest } from '../../protocol/jobs';
import { terminalOf } from './terminal';

export type ParameterValues = NonNullable<LoadRequest['parameters']>;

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
  return { folder: resolve(terminalOf(command).cwd, options.C ?? '.'), environment: options.env };
}

/** Gathers `--param NAME=VALUE`; a name that is given again makes a list. */
export function addParameter(argument: string, earlier: ParameterValues = {}): ParameterValues {
  const equals = argument.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  const name = argument.slice(0, equals);
  const value = argument.slice(equals + 1);
  const same = Object.entries(earlier).find(([known]) => known.toLowerCase() === name.toLowerCase());
  return same ? { ...earlier, [same[0]]: [same[1], value].flat() } : { ...earlier, [name]: value };
}

export function positiveInteger(argument: string): number {
  if (!/^[1-9]\d*$/.test(argument)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(argument);
}
