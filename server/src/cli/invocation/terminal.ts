import type { Command } from 'commander';
import type { JobContext } from '../../engine/runtime/context';
import type { Outputs } from '../display/output';

/** All that one call of the command line has of its surroundings. */
export interface Terminal extends Outputs, Pick<JobContext, 'env' | 'clock'> {
  cwd: string;
  exitCode: number;
}

const terminals = new WeakMap<Command, Terminal>();

export function attachTerminal(program: Command, terminal: Terminal): void {
  terminals.set(program, terminal);
}

export function terminalOf(command: Command): Terminal {
  const terminal = command.parent ? terminalOf(command.parent) : terminals.get(command);
  if (!terminal) throw new Error('The program has no terminal.');
  return terminal;
}
