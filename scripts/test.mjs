// Builds, then runs every suite whose programs are installed.
// `npm test -- unit editor` runs only those; `npm test -- editor --grep sample` hands the rest to mocha.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { suites } from './test-suites.mjs';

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

function runSuite(suite, mochaArgs) {
  const folder = mkdtempSync(join(tmpdir(), 'tidemark-counts-'));
  const file = join(folder, 'counts.json');
  const command = [process.execPath, ...suite.args(), ...mochaArgs];
  const ok = run(suite.offline ? isolated(command) : command, { env: { ...process.env, TIDEMARK_TEST_COUNTS: file } });
  const counts = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : { passed: 0, failed: 0 };
  rmSync(folder, { recursive: true });
  // A suite that crashes, or runs nothing, reports no failed test of its own.
  const failed = ok && counts.passed > 0 ? counts.failed : Math.max(counts.failed, 1);
  return { passed: counts.passed, failed, text: `${counts.passed} passing, ${failed} failing` };
}

function outcomeOf(suite, mochaArgs) {
  const missing = suite.needs.filter((program) => !program.found());
  if (missing.length === 0) {
    console.log(`\n== ${suite.name} ==`);
    return runSuite(suite, mochaArgs);
  }
  const reasons = missing.map(({ name, remedy }) => `${name} was not found. ${remedy}`);
  return { passed: 0, failed: process.env.CI === 'true' ? 1 : 0, text: `NOT RUN. ${reasons.join(' ')}` };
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
  ? chosen.map((suite) => ({ name: suite.name, ...outcomeOf(suite, mochaArgs) }))
  : [{ name: 'build', passed: 0, failed: 1, text: 'failed, so no suite was run' }];

const total = (key) => outcomes.reduce((sum, outcome) => sum + outcome[key], 0);
console.log(`\n${outcomes.map(({ name, text }) => `${name}: ${text}`).join('\n')}\n`);
console.log(`${total('passed')} passed, ${total('failed')} failed`);
process.exitCode = total('failed') > 0 ? 1 : 0;
