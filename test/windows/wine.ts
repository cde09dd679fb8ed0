/** A throwaway Windows: one Wine prefix for the whole run, with Windows's Node and the built command line in it. */
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, win32 } from 'node:path';
import type { JobKind, JobResults } from '../../server/src/protocol/jobs';
import { jsonOf, type CliResult } from '../support/cli';
import { findWindowsNode } from '../support/wine-install';

export const NODE = 'N:\\node.exe';
const CLI = 'T:\\dist\\cli.js';

type Variables = Record<string, string>;

export interface WindowsProcess {
  done: Promise<CliResult>;
  output(): string;
  /** As the Task Manager would: it gets no chance to tidy up. */
  kill(): Promise<unknown>;
}

class Wine {
  private readonly root = mkdtempSync(join(tmpdir(), 'tidemark-wine-'));
  private readonly env = {
    PATH: process.env.PATH,
    HOME: this.root,
    LC_ALL: 'C.UTF-8',
    WINEPREFIX: join(this.root, 'prefix'),
    WINEDEBUG: '-all',
    // Wine would offer to download the first two.
    WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
  };
  private started = 0;

  constructor() {
    process.once('exit', this.remove);
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(1));
    mkdirSync(this.env.WINEPREFIX);
    // Kept up between commands, each of which would otherwise boot Windows anew.
    this.call('wineserver', '-p');
    this.call('wine', 'winecfg', '-v', 'win10');
    mkdirSync(join(this.root, 'd'));
    const drives = { 'd:': join(this.root, 'd'), 'n:': findWindowsNode(), 't:': join(__dirname, '..', '..') };
    for (const [drive, folder] of Object.entries(drives)) {
      assert.ok(folder, "Windows's Node was not found.");
      symlinkSync(folder, join(this.env.WINEPREFIX, 'dosdevices', drive));
    }
  }

  /** Where this system has a file of Windows's. */
  local(path: string): string {
    const [drive = '', ...names] = path.split('\\');
    return join(this.env.WINEPREFIX, 'dosdevices', drive.toLowerCase(), ...names);
  }

  /** Node can't write to a pipe of this system's, so its output goes to files. */
  start(cwd: string, command: string[], env: Variables = {}): WindowsProcess {
    const files = ['out', 'err'].map((name) => join(this.root, `${name}-${++this.started}`));
    const streams = files.map((file) => openSync(file, 'w'));
    const child = spawn('wine', command, {
      cwd: this.local(cwd),
      env: { ...this.env, ...env },
      stdio: ['ignore', ...streams],
    });
    streams.forEach((stream) => closeSync(stream));
    const texts = (): string[] => files.map((file) => readFileSync(file, 'utf8'));
    const done = once(child, 'exit').then(([code, signal]): CliResult => {
      const [stdout = '', stderr = ''] = texts();
      return { code, signal, stdout, stderr };
    });
    return { done, output: () => texts().join(''), kill: () => (child.kill('SIGKILL'), done) };
  }

  /** Ends this prefix's server, and with it every program in it. */
  readonly remove = (): void => {
    process.off('exit', this.remove);
    for (const flag of ['-k', '-w']) spawnSync('wineserver', [flag], { env: this.env, stdio: 'ignore' });
    rmSync(this.root, { recursive: true, force: true });
  };

  private call(program: string, ...args: string[]): void {
    assert.equal(spawnSync(program, args, { env: this.env, stdio: 'ignore' }).status, 0, `${program} failed.`);
  }
}

let shared: Wine | undefined;

// A program that a failed test left running would keep mocha from ending.
after(() => shared?.remove());

export function wine(): Wine {
  return (shared ??= new Wine());
}

/** A catalog's folder. Paths are spelt as Windows spells them. */
export class WindowsFolder {
  constructor(
    readonly path: string,
    readonly env: Variables = {},
  ) {
    mkdirSync(this.local('.'), { recursive: true });
  }

  local(file: string): string {
    return wine().local(win32.resolve(this.path, file));
  }

  /** With Windows's line ends. */
  write(file: string, text: string): void {
    mkdirSync(dirname(this.local(file)), { recursive: true });
    writeFileSync(this.local(file), text.replaceAll('\n', '\r\n'));
  }

  read(file: string): string {
    return readFileSync(this.local(file), 'utf8');
  }

  node(...args: string[]): WindowsProcess {
    return wine().start(this.path, [NODE, '--liftoff-only', ...args], this.env);
  }

  start(...args: string[]): WindowsProcess {
    return this.node(CLI, ...args);
  }

  /** Runs a command that must succeed. */
  async json<K extends JobKind>(command: K, ...args: string[]): Promise<JobResults[K]> {
    const result = await this.start(command, ...args, '--json').done;
    assert.equal(result.code, 0, result.stdout + result.stderr);
    return jsonOf(result);
  }
}
