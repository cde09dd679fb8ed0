import assert from 'node:assert/strict';
import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import {
  linkSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { claimName, liveClaims } from '../../../server/src/db/common/claims';
import { lock } from '../../../server/src/db/postgres/embedded/lock';
import { startByPs, thisProcess, type ProcessIdentity } from '../../../server/src/db/common/process-identity';

const PRELUDE = `
  const fs = require('node:fs');
  const { lock } = require(${JSON.stringify(require.resolve('../../../server/src/db/postgres/embedded/lock'))});
  const endpoint = { name: 'shop', directory: process.argv[1] };`;
const HOLDER = `lock(endpoint).then(() => { console.log('holding'); process.stdin.resume(); })`;
/** Adds to a number in a way that loses some unless it is alone. */
const COUNTER = `
  console.log('ready');
  process.stdin.once('data', async () => {
    for (let turn = 0; turn < 10; turn++) {
      const release = await lock(endpoint);
      const count = Number(fs.readFileSync(endpoint.directory + '/count', 'utf8'));
      await new Promise((resolve) => setTimeout(resolve, 5));
      fs.writeFileSync(endpoint.directory + '/count', String(count + 1));
      release();
    }
  })`;

describe("an embedded database's lock", () => {
  const children: ChildProcess[] = [];
  let directory: string;

  const take = () => lock({ kind: 'embedded', name: 'shop', directory }, undefined, 0);
  const endedPid = () => spawnSync(process.execPath, ['-e', '']).pid;
  const leave = (owner: Partial<ProcessIdentity>) =>
    writeFileSync(join(directory, claimName('lock', { ...thisProcess(), ...owner })), '');

  async function start(program: string) {
    const child = spawn(process.execPath, ['--require', 'tsx/cjs', '-e', PRELUDE + program, directory]);
    children.push(child);
    await once(child.stdout, 'data');
    return child;
  }

  async function assertCleared(...kept: string[]) {
    (await take())();
    assert.deepEqual(readdirSync(directory), kept);
  }

  // Longer than a socket's path may be.
  beforeEach(() => void (directory = mkdtempSync(join(tmpdir(), `tidemark-lock-${'x'.repeat(110)}`))));
  afterEach(() => {
    children.splice(0).forEach((child) => child.kill('SIGKILL'));
    rmSync(directory, { recursive: true, force: true });
  });

  it('names its holder, and is cleared once that is killed', async () => {
    const holder = await start(HOLDER);
    await assert.rejects(take(), new RegExp(`in use by process ${holder.pid} on `));
    holder.kill('SIGKILL');
    await once(holder, 'close');
    await assertCleared();
  });

  it('is cleared when its name tells only a process and a host', async () => {
    writeFileSync(join(directory, `lock.${endedPid()}..${thisProcess().host}`), '');
    await assertCleared();
  });

  it('is not held by a file that names no process', async () => {
    for (const name of ['lock', 'lock.0..']) writeFileSync(join(directory, name), '');
    await assertCleared('lock', 'lock.0..');
  });

  it('stays with a live process whose start is unknown', async () => {
    leave({ pid: process.ppid, started: '' });
    await assert.rejects(take(), /in use by process/);
  });

  it('stays with another machine, and says which file to delete', async () => {
    leave({ pid: endedPid(), host: 'elsewhere', machine: 'other', boot: 'other' });
    await assert.rejects(take(), /on elsewhere\..*delete .*lock\.\d+\.\d*\.elsewhere/);
  });

  it('stays with another machine of the same name', async () => {
    leave({ pid: endedPid(), machine: 'other', boot: 'other' });
    await assert.rejects(take(), /in use by process/);
  });

  it('serves one at a time when several clear a stale one at once', async () => {
    leave({ pid: endedPid() });
    writeFileSync(join(directory, 'count'), '0');
    const counters = await Promise.all([1, 2, 3].map(() => start(COUNTER)));
    for (const counter of counters) counter.stdin.end('go');
    await Promise.all(counters.map((counter) => once(counter, 'close')));
    assert.equal(readFileSync(join(directory, 'count'), 'utf8'), '30');
    assert.deepEqual(readdirSync(directory), ['count']);
  });

  if (process.platform === 'win32') return;

  it('is cleared when another process has been given its id', async () => {
    leave({ pid: process.ppid, started: '1' });
    await assertCleared();
  });

  it("can take a process's start from ps", () => {
    const started = Number(startByPs(process.pid));
    assert.ok(Math.abs(started - performance.timeOrigin / 1000) < 600, String(started));
  });

  if (process.platform !== 'linux') return;

  it('is cleared after a restart of the machine, even if id and start recur', async () => {
    leave({ boot: 'earlier' });
    await assertCleared();
  });

  it('stays with a process in another container, and is cleared with its runs once that is killed', async () => {
    const holder = await start(HOLDER);
    const [claim] = liveClaims(directory, /^lock/);
    const pulse = readdirSync(directory).find((name) => name.startsWith('pulse.'));
    assert.ok(claim && pulse);
    // The files as they are named in a container, whose process ids mean nothing here.
    const inside = { ...claim, pid: endedPid(), namespace: 'container' };
    const insidePulse = pulse.replace(`.${claim.pid}.`, `.${inside.pid}.`).replace(claim.namespace, inside.namespace);
    renameSync(claim.file, join(directory, claimName('lock', inside)));
    linkSync(join(directory, pulse), join(directory, insidePulse));
    mkdirSync(join(directory, 'runs'));
    writeFileSync(join(directory, 'runs', claimName('live-1', inside)), '{}');

    await assert.rejects(take(), new RegExp(`in use by process ${inside.pid} `));
    holder.kill('SIGKILL');
    await once(holder, 'close');
    await assertCleared('runs');
    assert.deepEqual(readdirSync(join(directory, 'runs')), []);
  });
});
