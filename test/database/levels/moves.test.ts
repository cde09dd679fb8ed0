import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runJob } from '../../../server/src/engine/run-job';
import { LEVELS } from '../../../server/src/protocol/levels';
import { objectNamed, onlyObject } from '../../support/project';
import { loaded } from '../load/tables';
import { audited, catalogText, holdings, HOLDINGS, projectAt, refused, type, unlocked } from './fixture';

const LOAD_TYPES = { managed: 'data', registered: 'statistics', addressed: 'metadata' };

describe('changing a level', () => {
  for (const from of LEVELS) {
    for (const to of LEVELS.filter((level) => level !== from)) {
      it(`from ${from} to ${to} leaves what ${to} keeps, and an audit row`, async () => {
        const project = await projectAt(from);
        assert.equal((await project.load()).loadType, LOAD_TYPES[from]);
        assert.deepEqual(await holdings(project), HOLDINGS[from]);
        const yes = LEVELS.indexOf(to) < LEVELS.indexOf(from) ? ['--yes'] : [];
        await project.json('level', 'shop.t', to, ...yes, '--reason', "it's time");
        assert.deepEqual(await holdings(project), HOLDINGS[to]);
        if (to === 'managed') assert.equal(await loaded(project), '1:a 2:b');

        const { at = '', ...entry } = (await project.json('audit')).entries[0] ?? {};
        assert.deepEqual(entry, {
          who: project.target.login.user,
          subject: 'shop.public.t',
          from,
          to,
          reason: "it's time",
        });
        assert.match(at, /^\d{4}-.*Z$/);
        const { runId } = await project.json('load');
        assert.equal((await project.json('runs', runId)).runs[0]?.objects[0]?.loadType, LOAD_TYPES[to]);
        assert.deepEqual(await holdings(project), HOLDINGS[to]);
      });
    }
  }

  it('lists what a demotion removes, and removes nothing without --yes', async () => {
    const project = await projectAt('managed');
    await project.load();
    await project.target.query(
      `insert into _tidemark.rejects (run_id, object, kind, position, reason, raw) values ('r', 'shop.public.t', 'bad', '1', '', '')`,
    );
    const text = catalogText(project);
    assert.match(
      await refused(project, 'level', 'shop.t', 'addressed'),
      /table shop\.t \(2 rows\).*watermark.*1 rejected row.*profile.*sample \(2 rows\).*--yes/s,
    );
    assert.deepEqual(
      [await holdings(project), catalogText(project), await audited(project)],
      [HOLDINGS.managed, text, []],
    );
    await project.json('level', 'shop.t', 'registered', '--yes');
    assert.equal((await project.json('rejects')).total, 0);
  });

  it('skips a typed demotion until it is confirmed, and applies a typed promotion', async () => {
    const project = await projectAt('managed');
    project.catalog({ t: { mergeStrategy: 'incremental', watermark: 'at' } });
    await project.load();
    assert.deepEqual(await project.targetSchemas(), ['_tidemark', 'shop']);
    type(project, 'addressed');
    const { status, warnings } = await project.load();
    assert.equal(status, 'skipped');
    assert.match(warnings.join(), /tidemark level shop\.public\.t addressed --yes/);
    assert.equal(await loaded(project), '1:a 2:b');
    await project.json('level', 'shop.t', 'addressed', '--yes');
    assert.deepEqual(await holdings(project), HOLDINGS.addressed);
    assert.match(onlyObject(await project.json('verify')).warnings.join(), /addressed/);

    type(project, 'managed');
    await project.load('--dry-run');
    assert.equal((await audited(project)).length, 2);
    await project.load();
    assert.deepEqual(await holdings(project), HOLDINGS.managed);
    assert.deepEqual(await audited(project), [
      'lockToManaged true>false',
      'shop.public.t managed>addressed',
      'shop.public.t addressed>managed',
    ]);
  });

  it('names a dependent view, and changes neither the file nor any of the objects', async () => {
    const project = await projectAt('managed');
    type(project, 'managed', { u: {} });
    await project.json('load');
    await project.target.query('create view public.report as select * from shop.u');
    const text = catalogText(project);
    assert.match(await refused(project, 'level', 'shop.*', 'registered', '--yes'), /view (public\.)?report/);
    assert.deepEqual([await loaded(project), catalogText(project), await audited(project)], ['1:a 2:b', text, []]);
  });

  it('gives a source the key, and leaves an object that has its own', async () => {
    const project = await projectAt('managed');
    type(project, 'managed', { u: {} });
    await project.json('load');
    const { objects } = await project.json('level', 'shop', 'addressed', '--yes');
    assert.deepEqual(
      objects.map(({ name, to, status }) => [name, to, status]),
      [
        ['shop.public.u', 'addressed', 'succeeded'],
        ['shop.public.t', 'managed', 'skipped'],
      ],
    );
    assert.match(catalogText(project), /^ {4}level: addressed$/m);
    assert.deepEqual(await holdings(project), HOLDINGS.managed);
  });

  it('applies the default only to a source that was never loaded', async () => {
    const project = await projectAt('managed');
    project.catalog({ t: {} });
    await project.load();
    const sources = { shop: { objects: { t: {}, u: {} } }, fresh: { connection: 'shop', objects: { 'public.t': {} } } };
    for (const level of ['registered', 'addressed', 'managed']) {
      project.catalog({}, {}, { ...unlocked({ default: level }), sources });
      const { objects } = await project.json('load');
      assert.deepEqual(
        objects.map(({ loadType }) => loadType),
        ['data', 'data', 'statistics'],
      );
    }
  });

  it('refreshes the metadata of an addressed object, and of no other', async () => {
    const project = await projectAt('addressed');
    await project.load();
    await project.source.query('alter table t add fresh int; alter table u add unseen int');
    assert.match(objectNamed(await project.json('load'), 't').changes?.join() ?? '', /fresh/);
    const metadata = readFileSync(join(project.folder, 'metadata', 'shop.json'), 'utf8');
    assert.deepEqual([metadata.includes('"fresh"'), metadata.includes('unseen')], [true, false]);
  });

  it('refuses to lock again, by a load and by the settings', async () => {
    const project = await projectAt('managed');
    project.catalog({ t: {} });
    assert.match(await refused(project, 'level', 'shop.t', 'addressed', '--yes'), /lockToManaged/);
    const context = {
      folder: project.folder,
      secrets: project.env,
      signal: new AbortController().signal,
      emit: () => undefined,
    };
    const report = await runJob(
      'levelSettings',
      { settings: { lockToManaged: false, sampleProbability: 0.5 } },
      context,
    );
    assert.equal(report.unlocked, true);
    assert.equal((await project.load()).status, 'succeeded');
    const text = catalogText(project);
    await assert.rejects(runJob('levelSettings', { settings: { lockToManaged: true } }, context), /cannot be undone/);
    assert.equal(catalogText(project), text);
    project.catalog({ t: {} });
    assert.match(await refused(project, 'load'), /cannot be undone/);
    await assert.rejects(
      project.target.query(`update _tidemark_control.settings set value = 'true'`),
      /cannot be undone/,
    );
  });

  it('locks the default level only once no object has another', async () => {
    const project = await projectAt('registered');
    const { folder, env: secrets } = project;
    const context = { folder, secrets, signal: new AbortController().signal, emit: () => undefined };
    const lock = () => runJob('levelSettings', { settings: { lockDefault: true } }, context);
    await project.load();
    const text = catalogText(project);
    await assert.rejects(lock(), /cannot be locked to managed while shop\.public\.t is registered/);
    assert.equal(catalogText(project), text);
    await project.json('level', 'shop.t', 'managed', '--yes');
    await lock();
    assert.equal((await project.load()).status, 'succeeded');
  });

  it('refuses a control schema of a newer version', async () => {
    const project = await projectAt('addressed');
    await project.load();
    await project.target.query('insert into _tidemark_control.migrations (version) values (99)');
    assert.match(await refused(project, 'load'), /_tidemark_control.*99.*newer/);
  });

  it('works on the embedded database', async () => {
    const project = await projectAt('managed');
    project.catalog({ t: {} }, {}, { ...unlocked(), target: undefined });
    await project.load();
    await project.json('level', 'shop.t', 'addressed', '--yes');
    assert.deepEqual((await project.json('query', `select to_regclass('shop.t')`)).rows, [[null]]);
    await project.json('level', 'shop.t', 'managed');
    assert.deepEqual((await project.json('query', 'select v from shop.t order by id')).rows, [['a'], ['b']]);
    assert.equal((await audited(project)).at(-1), 'shop.public.t addressed>managed');
  });
});
