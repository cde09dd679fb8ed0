import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { stringify } from 'yaml';
import type { RunReport } from '../../server/src/protocol/runs';
import { jsonOf } from '../support/cli';
import { createProject, type Settings } from '../support/project';
import { until } from '../support/until';
import { NODE, WindowsFolder, type WindowsProcess } from './wine';

/** Says that it runs, and never ends. */
const WAITER = `require('fs').writeFileSync('pid', String(process.pid));
  console.log('waiting');
  setInterval(() => {}, 1000);`;

function withSteps(path: string, lake: string, steps: Settings[], env: Record<string, string> = {}): WindowsFolder {
  const folder = new WindowsFolder(path, env);
  const sources = { drops: { objects: { t: null } } };
  const catalog = { connections: { lake, drops: 'csv:.' }, target: 'lake', sources, batches: { b: { steps } } };
  folder.write('main.catalog.yaml', stringify(catalog));
  folder.write('t.csv', 'id\n1\n2\n');
  folder.write('waiter.js', WAITER);
  return folder;
}

async function waiting(running: WindowsProcess): Promise<void> {
  let hasEnded = false;
  void running.done.then(() => (hasEnded = true));
  while (!hasEnded && !running.output().includes('| waiting')) await setTimeout(50);
  assert.equal(hasEnded, false, running.output());
}

describe('processes under Wine', () => {
  it('a step runs programs, cmd.exe and batch files, with its arguments and variables as they are written', async () => {
    const project = await createProject();
    const args = ['a b', 'é湖', 'x&echo no>leak', 'say "hi"', 'C:\\dir\\', '', '{day: 1}', '(a^b|c)'];
    const steps = [
      { run: [NODE, 'print.js', ...args, '%PATH%'], env: { colour: 'own' } },
      { run: ['my tools/show', ...args] },
      { run: ['show'], env: { path: 'C:\\steps é\\my tools', COLOUR: '${hidden_value}' } },
      { run: ['cmd', '/c', 'exit', '3'], continueOnError: true },
      { run: ['no-such-program'] },
    ];
    const env = { COLOUR: 'inherited', HIDDEN_VALUE: 'not for the log' };
    const folder = withSteps('C:\\steps é', project.target.url, steps, env);
    folder.write('print.js', 'console.log(JSON.stringify([process.env.COLOUR, ...process.argv.slice(2)]))');
    folder.write('my tools\\show.cmd', `@${NODE} print.js %*\n`);
    const result = await folder.start('batch', 'run', 'b', '--json').done;
    const shown = [...result.stderr.matchAll(/ \| (\[.*\])$/gm)].map(([, line]) => JSON.parse(line) as string[]);
    assert.deepEqual(shown, [['own', ...args, '%PATH%'], ['inherited', ...args], ['***']], result.stderr);
    assert.equal(existsSync(folder.local('leak')), false);
    const errors = jsonOf<RunReport>(result).objects.map(({ error }) => error);
    assert.match(errors[3] ?? '', /exited with code 3/);
    assert.match(errors[4] ?? '', /no-such-program/);
  });

  it("an abort ends a step's program, and asks Windows to end its tree", async () => {
    const project = await createProject();
    const folder = withSteps('C:\\abort', project.target.url, [{ run: [NODE, 'waiter.js'] }]);
    const running = folder.start('batch', 'run', 'b', '--json');
    await waiting(running);
    // Wine's taskkill knows no /t. In its place, Node runs `\pid.js`, which notes the other arguments and ends nothing.
    folder.write('C:\\pid.js', "require('fs').writeFileSync('asked', process.argv.slice(2).join(' '))");
    const taskkill = folder.local('C:\\windows\\system32\\taskkill.exe');
    rmSync(taskkill);
    symlinkSync(folder.local(NODE), taskkill);
    const runId = await project.target.value("select run_id from _tidemark.runs where kind = 'batch'");
    assert.equal((await folder.json('abort', runId ?? '')).status, 'aborted');
    assert.equal(jsonOf<RunReport>(await running.done).status, 'aborted');
    assert.equal(folder.read('asked'), `${folder.read('pid')} /t /f`);
    assert.match((await folder.node('-e', `process.kill(${folder.read('pid')}, 0)`).done).stderr, /ESRCH/);
  });

  it('an embedded database serves one process, and is free once that is killed, though another has its id', async () => {
    const folder = withSteps('C:\\embedded é', 'embedded:lake', [{ load: 'drops' }, { run: [NODE, 'waiter.js'] }]);
    const database = '.tidemark\\lake';
    const locks = (): string[] => readdirSync(folder.local(database)).filter((name) => name.startsWith('lock.'));
    const holder = folder.start('batch', 'run', 'b');
    await waiting(holder);
    const held = locks();
    assert.equal(held.length, 1);

    const second = folder.start('query', 'select count(*) from drops.t', '--json');
    const { runs } = await folder.json('runs');
    assert.ok(runs.some(({ kind, status }) => kind === 'batch' && status === 'running'));
    const bystander = folder.node('-e', 'console.log(process.pid); setInterval(() => {}, 1000)');
    const pid = await until('its id', () => /\d+(?=\s)/.exec(bystander.output())?.[0]);
    assert.deepEqual([locks(), second.output()], [held, '']);

    copyFileSync(folder.local(`${database}\\${held[0]}`), folder.local(`${database}\\${held[0].replace(/\d+/, pid)}`));
    await holder.kill();
    assert.deepEqual(jsonOf<{ rows: string[][] }>(await second.done).rows, [['2']]);
    assert.deepEqual(locks(), []);
    await bystander.kill();
  });
});
