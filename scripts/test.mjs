// Builds, then runs every suite whose programs are installed, several parts side by side.
// `npm test -- unit editor` runs only those; `npm test -- editor --grep sample` hands the rest to mocha.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, mkdtempSync, readFileSync, rmSync, statfsSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { suites } from './test-suites.mjs';

/** More than there are cores, since tests also wait: for a server, a lock or a time-out. */
const LANES = Number(process.env.TIDEMARK_TEST_LANES) || availableParallelism() + 2;
const MEMORY = { folder: '/dev/shm', room: 8 * 2 ** 30 };
/** The suites that try the program against the system, and so keep their files on a real disk. */
const ON_DISK = ['faults', 'windows'];
const WITHOUT_NETWORK = ['unshare', '-n', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];

function run([program, ...args], options) {
  const { status, signal } = spawnSync(program, args, { stdio: 'inherit', ...options });
  if (signal === 'SIGINT') process.exit(130);
  return status === 0;
}

/** Chromium probes the network whatever its flags say, so where we may, it is given only a loopback. */
function isolated(command) {
  const allowed = process.getuid?.() === 0 && run([...WITHOUT_NETWORK, 'true'], { stdio: 'ignore' });
  return allowed ? [...WITHOUT_NETWORK, ...command] : command;
}

/** Servers, databases and installs are thousands of short-lived files, so they are kept in memory where it has room. */
function scratchFor(suite) {
  if (process.platform !== 'linux' || process.env.TMPDIR || ON_DISK.includes(suite.name)) return {};
  const mounts = readFileSync('/proc/mounts', 'utf8').split('\n');
  const mount = mounts.findLast((line) => line.includes(` ${MEMORY.folder} tmpfs rw`));
  if (!mount || mount.includes('noexec')) return {};
  const { bavail, bsize } = statfsSync(MEMORY.folder);
  return bavail * bsize >= MEMORY.room ? { TMPDIR: MEMORY.folder } : {};
}

/** A part that is not `alone` is printed once it has ended. */
async function runPart({ suite, args }, alone) {
  const folder = mkdtempSync(join(tmpdir(), 'tidemark-counts-'));
  const [file, log] = [join(folder, 'counts.json'), join(folder, 'log')];
  const command = [process.execPath, ...args];
  const [program, ...rest] = suite.offline ? isolated(command) : command;
  const output = alone ? 'inherit' : openSync(log, 'w');
  const started = performance.now();
  const child = spawn(program, rest, {
    stdio: ['ignore', output, output],
    env: { ...process.env, ...scratchFor(suite), ...suite.env?.(), TIDEMARK_TEST_COUNTS: file },
  });
  const [status] = await once(child, 'exit');
  if (!alone) {
    closeSync(output);
    console.log(
      `\n== ${suite.name}, ${Math.round((performance.now() - started) / 1000)} s ==\n${readFileSync(log, 'utf8')}`,
    );
  }
  const counts = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
  rmSync(folder, { recursive: true });
  // A part that crashes reports no failed test of its own.
  return { suite, passed: counts?.passed ?? 0, failed: Math.max(counts?.failed ?? 1, status === 0 ? 0 : 1) };
}

async function runSuites(chosen, mochaArgs) {
  const missing = new Map(chosen.map((suite) => [suite, suite.needs.filter((program) => !program.found())]));
  const parts = chosen
    .filter((suite) => missing.get(suite).length === 0)
    .flatMap((suite) => suite.parts().map((args) => ({ suite, args: [...args, ...mochaArgs] })));
  const [queue, results] = [parts.values(), []];
  const lane = async () => {
    for (const part of queue) results.push(await runPart(part, parts.length === 1 || LANES === 1));
  };
  await Promise.all(Array.from({ length: LANES }, lane));
  return chosen.map((suite) => {
    const own = results.filter((result) => result.suite === suite);
    return { name: suite.name, ...(own.length > 0 ? outcomeOf(own) : notRun(missing.get(suite))) };
  });
}

function outcomeOf(results) {
  const passed = total(results, 'passed');
  const failed = Math.max(total(results, 'failed'), passed > 0 ? 0 : 1);
  return { passed, failed, text: `${passed} passing, ${failed} failing` };
}

function notRun(missing) {
  const reasons = missing.map(({ name, remedy }) => `${name} was not found. ${remedy}`);
  return { passed: 0, failed: process.env.CI === 'true' ? 1 : 0, text: `NOT RUN. ${reasons.join(' ')}` };
}

function total(results, key) {
  return results.reduce((sum, result) => sum + result[key], 0);
}

function parseArguments(args) {
  const firstFlag = args.findIndex((arg) => arg.startsWith('-'));
  const names = firstFlag < 0 ? args : args.slice(0, firstFlag);
  const unknown = names.find((name) => !suites.some((suite) => suite.name === name));
  if (unknown) {
    console.error(`There is no suite "${unknown}". Choose from: ${suites.map(({ name }) => name).join(', ')}.`);
    process.exit(2);
  }
  const chosen = suites.filter(({ name }) => names.length === 0 || names.includes(name));
  return { chosen, mochaArgs: args.slice(names.length) };
}

process.chdir(join(import.meta.dirname, '..'));
const { chosen, mochaArgs } = parseArguments(process.argv.slice(2));
const outcomes = run([process.execPath, 'esbuild.mjs'])
  ? await runSuites(chosen, mochaArgs)
  : [{ name: 'build', passed: 0, failed: 1, text: 'failed, so no suite was run' }];

console.log(`\n${outcomes.map(({ name, text }) => `${name}: ${text}`).join('\n')}\n`);
console.log(`${total(outcomes, 'passed')} passed, ${total(outcomes, 'failed')} failed`);
process.exitCode = total(outcomes, 'failed') > 0 ? 1 : 0;
