import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../support/project';
import { localized, PATH, recipe, recipeBlocks, recipeProject, shell, writeProdEnv, writeProgram } from './fixture';

const LOADED = [['1'], ['2']];

const contentOf = (project: Project, file: string) => readFileSync(join(project.folder, file), 'utf8');

/** Runs the crontab's line that has these words, from another folder and with no variables. */
async function cron(project: Project, words: string): Promise<number | null> {
  const lines = recipeBlocks('text').flatMap((block) => block.split('\n'));
  const command = /^(?:[\d*]+ +){5}(.*)/.exec(lines.find((line) => line.includes(words)) ?? '')?.[1];
  assert.ok(command, `The crontab has no line with "${words}".`);
  assert.doesNotMatch(command, /%/, 'Cron takes % for the end of the command.');
  const { code, output } = await shell(localized(project, command), '/');
  assert.equal(output, '', 'Cron would mail this.');
  return code;
}

describe('the cron recipe', () => {
  it('loads, and logs a failure', async () => {
    const project = await recipeProject();
    writeProdEnv(project);
    assert.equal(await cron(project, ' load '), 0, contentOf(project, 'load.log'));
    assert.deepEqual(await project.rows('orders', 'id'), LOADED);
    await project.source.query('drop table orders');
    assert.equal(await cron(project, ' load '), 1);
    assert.match(contentOf(project, 'load.log'), /error: .*orders/);
  });

  it('runs a batch that is due, once', async () => {
    const project = await recipeProject();
    writeProdEnv(project);
    project.write('catalog/due.catalog.yaml', 'batches: { due: { schedule: 2020-01-01T00:00, steps: [load: shop] } }');
    assert.equal(await cron(project, 'schedule --once'), 0, contentOf(project, 'schedule.log'));
    assert.deepEqual(await project.rows('orders', 'id'), LOADED);
    await project.source.query(`insert into orders values (3, 'c')`);
    assert.equal(await cron(project, 'schedule --once'), 0);
    assert.deepEqual(await project.rows('orders', 'id'), LOADED);
  });
});

describe('the Airflow recipe', () => {
  it('has a command that runs its batch, and can be repeated for a day', async () => {
    const project = await recipeProject('catalog/nightly.catalog.yaml');
    writeProdEnv(project);
    const command = /bash_command='(.*)'/.exec(recipe('dags/lake.py'))?.[1] ?? '';
    for (const attempt of ['first', 'second']) {
      const { code, output } = await shell(command, project.folder, { PATH, DAY: '2025-03-01' });
      assert.equal(code, 0, `${attempt}: ${output}`);
    }
    assert.deepEqual(await project.rows('orders', 'id'), LOADED);
  });
});

describe('the dbt recipe', () => {
  async function withDbt(script: string) {
    const project = await recipeProject('catalog/models.catalog.yaml', 'dbt/profiles.yml');
    writeProdEnv(project, { DBT_PASSWORD: 'of-the-dbt-login' });
    writeProgram(project, '.venv/bin/dbt', `#!/bin/sh\n${script}\n`);
    return { project, run: () => project.run('-C', 'catalog', '--env', 'prod', 'batch', 'run', 'models') };
  }

  it("leads a stand-in for dbt to the profile, with the profile's password", async () => {
    const variable = /env_var\('(\w+)'\)/.exec(recipe('dbt/profiles.yml'))?.[1];
    const { run } = await withDbt(
      `while [ "$1" != --profiles-dir ]; do shift; done; [ -f "$2/profiles.yml" ] && [ "$${variable}" = of-the-dbt-login ]`,
    );
    const { code, stdout, stderr } = await run();
    assert.equal(code, 0, stdout + stderr);
  });

  it('fails with dbt, after a load that stamps only the rows that changed', async () => {
    const { project, run } = await withDbt('exit 1');
    const field = /loaded_at_field: (\w+)/.exec(recipe('dbt/models/sources.yml'))?.[1];
    assert.equal((await run()).code, 1);
    await project.source.query(`update orders set v = 'new' where id = 2`);
    await run();
    const newest = `select id from shop.orders where ${field} = (select max(${field}) from shop.orders)`;
    assert.deepEqual(await project.target.query(newest), [['2']]);
  });
});
