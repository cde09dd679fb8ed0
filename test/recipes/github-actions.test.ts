import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { parse } from 'yaml';
import { findActionlint } from '../support/actionlint-install';
import type { Project } from '../support/project';
import { PATH, recipe, recipeProject, shell } from './fixture';

interface Job {
  env?: Record<string, string>;
  steps: { run?: string }[];
}

const WORKFLOW = recipe('.github/workflows/tidemark.yml');

function lint(workflow: string) {
  const actionlint = findActionlint();
  assert.ok(actionlint, 'actionlint was not found. `npm test -- recipes` says how to get it.');
  return spawnSync(actionlint, ['-'], { input: workflow, encoding: 'utf8' });
}

/** Runs a job's calls of Tidemark until one fails. As on GitHub, a secret that is not set is empty. */
async function firstFailure(project: Project, name: string): Promise<string | undefined> {
  const { env = {}, steps }: Job = parse(WORKFLOW).jobs[name];
  const variables = Object.entries(env).map(([variable, value]) => [
    variable,
    value.replace(/\$\{\{ secrets\.(\w+) }}/, (_, secret: string) => project.env[secret] ?? ''),
  ]);
  const runner = { PATH, HOME: project.folder, npm_config_offline: 'true', npm_config_update_notifier: 'false' };
  const commands = steps.flatMap(({ run }) => (run?.includes('tidemark') ? [run] : []));
  assert.ok(commands.length > 0);
  for (const command of commands) {
    const { code, output } = await shell(command, project.folder, { ...runner, ...Object.fromEntries(variables) });
    if (code !== 0) return `${command}\n${output}`;
  }
  return undefined;
}

describe('the GitHub Actions recipe', () => {
  it('passes actionlint, which would find a mistake', () => {
    const { status, stdout, stderr } = lint(WORKFLOW);
    assert.equal(status, 0, stdout + stderr);
    assert.equal(lint(WORKFLOW.replace('needs: check', 'needs: other')).status, 1);
  });

  it('checks a change with no secret', async () => {
    const project = await recipeProject();
    assert.equal(await firstFailure(project, 'check'), undefined);
    const main = 'catalog/main.catalog.yaml';
    project.write(main, recipe(main).replace('public.orders', 'public.ordres'));
    assert.match((await firstFailure(project, 'check')) ?? '', /error: .*ordres/);
  });

  it('loads with no .env file, and fails on a new column only after loading', async () => {
    const project = await recipeProject();
    assert.equal(await firstFailure(project, 'load'), undefined);
    await project.source.query(`alter table orders add note text; insert into orders values (3, 'c', 'new')`);
    assert.match((await firstFailure(project, 'load')) ?? '', /extract --check\n[^]*note/);
    assert.deepEqual(await project.rows('orders', 'id'), [['1'], ['2'], ['3']]);
  });
});
