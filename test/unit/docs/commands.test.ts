import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import type { Command } from 'commander';
import { Output } from '../../../server/src/cli/display/output';
import { createProgram } from '../../../server/src/cli/program';
import { blocks, pages, read } from './pages';

/** The commands that do something, as opposed to those that hold others. */
function leavesOf(command: Command): Command[] {
  return command.commands.length === 0 ? [command] : command.commands.flatMap(leavesOf);
}

/** The arguments of each call of `tidemark`, up to a comment, a redirection or the next command. */
function callsIn(script: string): string[][] {
  return [...script.matchAll(/(?:^ *|npx |bin\/)tidemark ((?:'[^']*'|"[^"]*"|[^\n'"#>|&])+)/gm)].map(([, line = '']) =>
    [...line.matchAll(/'([^']*)'|"([^"]*)"|\S+/g)].map(([word, single, double]) => single ?? double ?? word),
  );
}

const nowhere = new Output(new PassThrough());
const terminal = { stdout: nowhere, stderr: nowhere, cwd: '.', exitCode: 0 };

describe('commands in the docs', () => {
  const calls = blocks('sh|text|ini').flatMap(({ page, text }) => callsIn(text).map((args) => ({ page, args })));

  it('are found', () => assert.ok(calls.some(({ page, args }) => page === 'README.md' && args.includes('load'))));

  it('are all valid usage', () => {
    for (const { page, args } of calls) {
      const program = createProgram(terminal);
      for (const command of leavesOf(program)) command.action(() => undefined);
      assert.doesNotThrow(() => program.parse(args, { from: 'user' }), `${page}: tidemark ${args.join(' ')}`);
    }
  });

  it('include every command and option that the help shows', () => {
    const program = createProgram(terminal);
    const shown = program.createHelp().visibleCommands(program);
    const commands = program.commands.filter((command) => shown.includes(command));
    const reference = read('docs/cli.md');
    const manual = pages.map(read).join('\n');
    const missing = [
      ...commands.map((command) => command.name()).filter((name) => !reference.includes(`| [\`${name}`)),
      ...[program, ...commands.flatMap(leavesOf)]
        .flatMap((command) => command.options)
        .flatMap(({ long, hidden }) => (long && !hidden && !manual.includes(long) ? [long] : [])),
    ];
    assert.deepEqual(missing, []);
  });
});
