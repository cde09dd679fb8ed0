import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { changes, objectNamed, type Project } from '../../support/project';
import { csvProject } from './fixture';

const rejectsOf = async (project: Project) => (await project.json('rejects')).rejects;

describe('loading a CSV file', () => {
  it('keeps large ids and awkward text exact', async () => {
    const text = 'id,v\n1,""\n2,\n3,\\N\n9007199254740992,\\.\n9007199254740993,"a\tb\r\nc"\n';
    const project = await csvProject({ 't.csv': text }, { t: { candidateKey: 'id' } });
    await project.load();
    assert.deepEqual(await project.rows(), [
      ['1', ''],
      ['2', null],
      ['3', '\\N'],
      ['9007199254740992', '\\.'],
      ['9007199254740993', 'a\tb\r\nc'],
    ]);
  });

  for (const [what, text, message] of [
    [
      'a title as wide as the table',
      'Account,Main\nCurrency,EUR\n\nname,city\nAnn,Cork\n',
      /line 1 or line 4 .*headerRow/,
    ],
    ['a title over the name of a disabled field', 'Staff,,HR\nname,city,ssn\nAnn,Cork,secret\n', /headerRow/],
    ['a total over a footer', 'name,amount\na,5\nb,6\nTotal,11\nExported by Bob,\n', /line 4 could be a total/],
    ['a total over its rows', 'name,amount\nTotal,11\na,5\nb,6\n', /line 2 could be a total/],
    ['a disabled heading that is repeated', 'id,ssn,ssn\n1,secret,secret\n', /"ssn_2" may be "ssn"/],
  ] as const) {
    it(`asks about ${what}`, async () => {
      const project = await csvProject({ 't.csv': text }, { '*': { fields: { ssn: false } } });
      assert.match(await project.loadError(), message);
    });
  }

  it('does not load a disabled field that a later file of a set has renamed', async () => {
    const set = (fields: object) => ({ t: { options: { files: 't_*.csv' }, fields: { ssn: false, ...fields } } });
    const project = await csvProject({ 't_1.csv': 'id,ssn\n1,secret\n' }, set({}));
    await project.load();
    project.write('drops/t_2.csv', 'id,tax_id\n2,secret\n');
    assert.match(await project.loadError(), /"tax_id" may be "ssn"/);
    project.catalog(set({ tax_id: false }));
    await project.load();
    assert.deepEqual(await project.rows('t', 'id'), [['1'], ['2']]);
  });

  it('refuses headings that would share a column, before any write', async () => {
    const long = 'x'.repeat(63);
    const project = await csvProject({ 't.csv': `${long}a,${long}b\n1,2\n` }, { t: {} });
    assert.match(await project.loadError(), /63 bytes/);
    assert.deepEqual(await project.targetSchemas(), []);
  });

  it('stores a bad row with its line, and loads the rest only within the threshold', async () => {
    const project = await csvProject({ 't.csv': '\ufeffid,n,n,zip\r\n1,2,3,00420\n2,2,3,1,9\r\n' }, { t: {} });
    assert.match(await project.loadError(), /t.csv, line 3.*5 fields.*rejectionThreshold/);
    assert.equal((await rejectsOf(project))[0]?.raw, '2,2,3,1,9');
    project.catalog({ t: { rejectionThreshold: 1 } });
    assert.equal((await project.load()).rejected, 1);
    assert.deepEqual(await project.rows('t', 'id, n, n_2, zip'), [['1', '2', '3', '00420']]);
  });

  it('deletes no row for being rejected, and shows no disabled field', async () => {
    const t = { candidateKey: 'id', rejectionThreshold: 'unlimited', fields: { pin: false, v: { type: 'numeric' } } };
    const project = await csvProject({ 't.csv': 'id;v;pin\n1;1,5;secret\n2;2,5;secret\n3;3,5;secret\n' }, { t });
    await project.load();
    project.write('drops/t.csv', 'id;v;pin\n1;1,5;secret\n2;two;secret\n');
    assert.deepEqual(changes(await project.load()), { deleted: 1 });
    assert.doesNotMatch(JSON.stringify(await rejectsOf(project)), /secret/);
    project.write('drops/t.csv', 'id;v;pin\n1;1,5;secret\n2;2,5;;secret\n');
    assert.deepEqual(changes(await project.load()), {});
    assert.doesNotMatch(JSON.stringify(await rejectsOf(project)), /secret/);
    assert.deepEqual(await project.rows(), [
      ['1', '1.5'],
      ['2', '2.5'],
    ]);
  });

  it('filters by a disabled field, and keeps a declared text as it is written', async () => {
    const t = { where: 'score > 9', fields: { score: false, v: { type: 'text' } } };
    const project = await csvProject({ 't.csv': 'id,v,score\n1,1.234,10\n2,1.235,2\n' }, { t });
    await project.load();
    assert.deepEqual(await project.rows(), [['1', '1.234']]);
    await assert.rejects(project.rows('t', 'score'), /does not exist/);
  });

  it('names the remedy for a filter that compares a text field with a number', async () => {
    const project = await csvProject({ 't.csv': 'id,v\n1,10\n2,none\n' }, { t: { where: 'v > 9' } });
    assert.match(objectNamed(await project.failedRun(), 't').error ?? '', /`where`.*text > integer.*`type`/s);
  });

  it('fails only the objects whose files are ambiguous or unreadable', async () => {
    const files = { 't.csv': 'id,v\n1,a\n', 'days.csv': 'id,day\n1,01/02/2024\n', 'bare.csv': '1,a\n2,b\n' };
    const project = await csvProject(files, { '*': { candidateKey: 'id' } });
    const run = await project.failedRun();
    assert.match(objectNamed(run, 'days').error ?? '', /days.csv, line 2.*dateFormat/);
    assert.match(objectNamed(run, 'bare').error ?? '', /bare.csv, line 1.*headerRow/);
    assert.deepEqual(await project.rows(), [['1', 'a']]);
  });

  it('warns of a value that turns a column of numbers into text', async () => {
    const project = await csvProject({ 't.csv': 'id,v\n1,2\n2,#DIV/0!\n' }, { t: {} });
    assert.match((await project.load()).warnings.join(), /line 3: "#DIV\/0!" makes the field "v" text/);
  });

  it('warns of such a value in the first row too, and not of a column of text', async () => {
    const project = await csvProject({ 't.csv': 'id,v,w\n1,kg,a\n2,1.5,7\n3,2,8\n4,3,b\n' }, { t: {} });
    const { warnings } = await project.load();
    assert.equal(warnings.length, 1, warnings.join());
    assert.match(warnings.join(), /line 2: "kg" makes the field "v" text/);
  });

  it('leaves out units and a total, says so, and keeps them on request', async () => {
    const text = 'id,v\n,kg\n1,1.5\n2,1.25E+01\nTotal,14\n';
    const project = await csvProject(
      { 't.csv': text, 'u.csv': text },
      { t: {}, u: { options: { totals: 'keep', units: 'keep' } } },
    );
    const { warnings } = objectNamed(await project.json('load'), 't');
    assert.match(warnings.join(), /line 2 was left out.*"units" to keep.*line 5 was left out.*"totals" to keep/);
    assert.deepEqual(await project.rows('t', 'id + 0, v'), [
      ['1', '1.5'],
      ['2', '12.5'],
    ]);
    assert.equal((await project.rows('u')).length, 4);
  });

  it('offers encodings for other bytes, shows no disabled field, and reads the one that is named', async () => {
    const t = { fields: { pin: false } };
    const project = await csvProject({}, { t, renamed: { fields: { ssn: false } } });
    const bytes = Buffer.from('id,v,pin\n1,\xa3\xf3d\x9f,secret\n', 'latin1');
    for (const name of ['t', 'renamed']) writeFileSync(join(project.folder, `drops/${name}.csv`), bytes);
    const run = await project.failedRun();
    assert.match(objectNamed(run, 't').error ?? '', /line 2 .*"encoding".*windows-1250 \("1,Łódź"\)/);
    const { failure } = objectNamed(run, 't');
    assert.ok(failure?.code === 'option-needed' && failure.values.includes('windows-1250'));
    assert.doesNotMatch(JSON.stringify(run), /secret/);
    project.catalog({ t: { ...t, options: { encoding: 'x-cp1250' } } });
    await project.load();
    assert.deepEqual(await project.rows(), [['1', 'Łódź']]);
  });

  it('takes rows below the watermark from a file that was rewritten', async () => {
    const objects = {
      t: { mergeStrategy: 'incremental', candidateKey: 'id', watermark: 'at' },
      direct: { mergeStrategy: 'direct', candidateKey: 'id', watermark: 'at' },
      log: { mergeStrategy: 'append', watermark: 'at' },
    };
    const project = await csvProject({}, objects);
    const load = (rows: string) => {
      for (const name of Object.keys(objects)) project.write(`drops/${name}.csv`, `id,v,at\n${rows}`);
      return project.json('load');
    };
    await load('1,a,2024-01-05\n2,b,2024-01-09\n');
    await load('1,a,2024-01-05\n3,c,2024-01-01\n2,b,2024-01-09\n1,z,2024-01-10\n');
    for (const table of ['t', 'direct']) assert.deepEqual((await project.rows(table)).join(' '), '1,z 2,b 3,c');
    assert.equal((await project.rows('log')).length, 4);
  });

  it('names the limit and the remedy for more columns than a row holds', async () => {
    const wide = (columns: number) =>
      ['c', ''].map((prefix) => `${Array.from({ length: columns }, (_, at) => prefix + at).join()}\n`).join('');
    const project = await csvProject({ 't.csv': wide(1100), 'u.csv': wide(1700) }, { '*': {} });
    const run = await project.failedRun();
    for (const name of ['t', 'u'])
      assert.match(objectNamed(run, name).error ?? '', /1,600 columns.*8,000 bytes.*`fields`/);
    project.catalog({ t: { fields: { 'c10*': false } } });
    assert.equal((await project.load()).inserted, 1);
  });

  it('says that there is no SQL to query files with', async () => {
    const project = await csvProject({}, {});
    assert.match((await project.run('query', '--connection', 'shop', 'select 1')).stderr, /has no SQL/);
  });
});

describe('loading daily CSV drops', () => {
  const DAYS = { 'p_1.csv': 'id,v\n1,1.5\n2,2.5\n', 'p_2.csv': 'V;id\n9,5;2\n' };
  const options = { files: 'p_*.csv' };

  it('goes back to the earlier file for a key whose later file has gone, with "deletes"', async () => {
    const t = { options, mergeStrategy: 'incremental', candidateKey: 'id', deletes: 'hard' };
    const project = await csvProject({ 'p_1.csv': 'id,v\n1,a\n2,b\n', 'p_2.csv': 'id,v\n2,B\n' }, { t });
    await project.load();
    project.write('drops/p_2.csv', 'id,v\n3,c\n');
    await project.load();
    assert.deepEqual((await project.rows('t', 'id, v')).map(String), ['1,a', '2,b', '3,c']);
  });

  it('makes no version of a row that has only moved', async () => {
    const t = { options, mergeStrategy: 'history', candidateKey: 'id' };
    const project = await csvProject({ 'p_1.csv': 'id,v\n1,a\n2,b\n3,c\n' }, { t });
    await project.load();
    project.write('drops/p_1.csv', 'id,v\n2,b\n');
    project.write('drops/p_2.csv', 'id,v\n3,c\n');
    await project.load();
    assert.deepEqual((await project.rows('t', 'id, _file, _line, _valid_to is null')).map(String), [
      '1,p_1.csv,2,f',
      '2,p_1.csv,2,t',
      '3,p_2.csv,2,t',
    ]);
  });

  it('reads new and changed files, and lets the later file win', async () => {
    const t = { options, mergeStrategy: 'incremental', candidateKey: 'id', fields: { '*': false, id: true, v: true } };
    const project = await csvProject(DAYS, { '*': {}, t });
    await project.load();
    assert.deepEqual(await project.rows('t', 'id, v, _file, _line'), [
      ['1', '1.5', 'p_1.csv', '2'],
      ['2', '9.5', 'p_2.csv', '2'],
    ]);
    project.write('drops/p_1.csv', DAYS['p_1.csv']);
    assert.equal((await project.load()).read, 0);
    project.write('drops/p_1.csv', 'id,v\n1,1.6\n2,2.6\n');
    project.write('drops/p_3.csv', 'id,v\n3,3.5\n');
    assert.equal((await project.load()).read, 3);
    assert.deepEqual(await project.rows(), [
      ['1', '1.6'],
      ['2', '9.5'],
      ['3', '3.5'],
    ]);
  });

  it('mirrors the files that are there in a full load', async () => {
    const project = await csvProject(DAYS, { t: { options, candidateKey: 'id' } });
    await project.load();
    project.write('drops/p_2.csv', 'id,v\n');
    assert.deepEqual(changes(await project.load()), { updated: 1 });
    assert.deepEqual(await project.rows(), [
      ['1', '1.5'],
      ['2', '2.5'],
    ]);
  });

  it('appends only the new rows of a changed file', async () => {
    const project = await csvProject(DAYS, { t: { options, mergeStrategy: 'append' } });
    assert.deepEqual(changes(await project.load()), { inserted: 3 });
    project.write('drops/p_1.csv', 'id,v\n0,0.5\n1,1.5\n2,2.5\n');
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
  });
});
