import assert from 'node:assert/strict';
import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createProject, type Project } from '../../support/project';

const TABLE = `create table t (id int primary key, v text, secret text);
  insert into t values (2, 'O''Brien', 'b'), (1, 'a', 'a'), (3, null, 'c')`;

async function published(project: Project, file: string, ...args: string[]) {
  await project.json('publish', 'shop.t', '--to', file, ...args);
  return readFileSync(join(project.folder, file), 'utf8');
}

async function refusal(project: Project, ...args: string[]) {
  const result = await project.run('publish', 'shop.t', '--to', 'out.csv', ...args);
  assert.equal(result.code, 1, result.stdout + result.stderr);
  return result.stderr;
}

describe('publishing a managed object', () => {
  for (const [kind, top] of [
    ['a server', {}],
    ['the embedded database', { target: undefined }],
  ] as const) {
    it(`writes exact values in key order from ${kind}`, async () => {
      const project = await createProject(String.raw`
        create table t (id bigint primary key, n numeric, f float8, v text, at timestamptz, b bytea, j json, ok bool);
        insert into t values
          (9007199254740993, -12345678901234567890.10, 'NaN', E'a,"b"\n\\é\x01', '2024-05-01 12:00:00.123456+02', '\x00ff',
            E'{"n":\n1.000000000000000000001}', true),
          (2, null, null, null, null, null, null, null), (1, 0, -0.1, '', null, '', '[]', false)`);
      project.catalog({ t: null }, {}, top);
      await project.load();
      assert.equal(
        await published(project, 'out.csv'),
        'id,n,f,v,at,b,j,ok\n1,0,-0.1,"",,\\x,[],false\n2,,,,,,,\n9007199254740993,-12345678901234567890.10,NaN,' +
          '"a,""b""\n\\é\x01",2024-05-01 10:00:00.123456+00,\\x00ff,"{""n"":\n1.000000000000000000001}",true\n',
      );
      assert.deepEqual((await published(project, 'new/out.jsonl')).split('\n'), [
        String.raw`{"id":1,"n":0,"f":-0.1,"v":"","at":null,"b":"\\x","j":[],"ok":false}`,
        '{"id":2,"n":null,"f":null,"v":null,"at":null,"b":null,"j":null,"ok":null}',
        String.raw`{"id":9007199254740993,"n":-12345678901234567890.10,"f":"NaN","v":"a,\"b\"\n\\é\u0001",` +
          String.raw`"at":"2024-05-01T10:00:00.123456+00:00","b":"\\x00ff","j":{"n": 1.000000000000000000001},"ok":true}`,
        '',
      ]);
      const [run] = (await project.json('runs')).runs;
      assert.deepEqual([run?.kind, run?.status, run?.objects[0]?.read], ['publish', 'succeeded', 3]);
    });
  }

  it('keeps formulas as text and negative numbers as numbers, unless raw', async () => {
    const project = await createProject(String.raw`create table t (id int primary key, "=v" text);
      insert into t values (-1, '=1+1'), (2, '+1'), (3, '-1+2'), (4, '@a'), (5, E'\tx'), (6, ' =1'), (7, '-1.5'), (8, 'a=b')`);
    project.catalog({ t: null });
    await project.load();
    const guarded = "id,'=v\n-1,'=1+1\n2,'+1\n3,'-1+2\n4,'@a\n5,'\tx\n6,' =1\n7,-1.5\n8,a=b\n";
    assert.equal(await published(project, 'out.csv'), guarded);
    const warnings = async (...args: string[]) =>
      (await project.json('publish', 'shop.t', '--to', 'out.csv', ...args)).warnings.join();
    assert.match(await warnings(), /^7 cells .*--raw/);
    assert.match(await warnings('--where', 'id > 5'), /^2 cells /);
    assert.equal(await warnings('--raw'), '');
    assert.equal(await published(project, 'out.csv', '--raw'), guarded.replaceAll("'", ''));
    assert.match(await published(project, 'out.jsonl'), /^\{"id":-1,"=v":"=1\+1"\}\n/);
  });

  it("filters with the catalog's parameters, and keeps a replaced file private", async () => {
    const project = await createProject(TABLE);
    project.catalog({ t: null }, {}, { parameters: { who: "O'Brien" } });
    await project.load();
    assert.equal(await published(project, 'out.csv', '--where', 'v = $who -- one'), "id,v,secret\n2,O'Brien,b\n");
    chmodSync(join(project.folder, 'out.csv'), 0o600);
    assert.equal(await published(project, 'out.csv', '--where', 'id in (select 9)'), 'id,v,secret\n');
    assert.equal(statSync(join(project.folder, 'out.csv')).mode & 0o777, 0o600);
  });

  it("neither writes nor filters on a disabled field's kept column", async () => {
    const project = await createProject(TABLE);
    project.catalog({ t: null });
    await project.load();
    project.catalog({ t: { fields: { secret: false } } });
    assert.match(await refusal(project, '--where', "secret = 'a'"), /"secret", which is disabled/);
    assert.match(await refusal(project, '--where', "id in (select id from shop.t s where s.secret = 'a')"), /subquery/);
    assert.equal(await published(project, 'out.csv'), "id,v\n1,a\n2,O'Brien\n3,\n");
  });

  it('leaves the old file, and no other, when it fails', async () => {
    const project = await createProject(TABLE);
    project.catalog({ t: null });
    await project.load();
    await project.target.query('create sequence public.counter');
    project.write('out.csv', 'old');
    const files = project.files();
    assert.match(await refusal(project, '--where', 'true; select 1'), /--where can't be used/);
    assert.match(await refusal(project, '--where', 'id = $missing'), /\$missing, which has no value/);
    assert.match(await refusal(project, '--where', 'nope = 1'), /"nope", which .* lacks/);
    assert.match(await refusal(project, '--where', "nextval('public.counter') > 0"), /read-only/);
    assert.match(await refusal(project, '--where', '1 / (id - 3) < 5'), /division by zero/);
    assert.equal((await project.run('publish', 'shop.t', '--to', 'out.xlsx')).code, 2);
    assert.deepEqual(project.files(), files);
    assert.equal(readFileSync(join(project.folder, 'out.csv'), 'utf8'), 'old');
    assert.equal((await project.json('runs')).runs[0]?.status, 'failed');
  });

  it("does not pass another object's rows off as this one's", async () => {
    const project = await createProject(`${TABLE}; create table other as select * from t where id = 1`);
    project.catalog({ other: { table: 'copy' } });
    await project.load();
    project.catalog({ t: { table: 'copy' } });
    assert.match(await refusal(project), /no loaded copy.*tidemark load shop\.public\.t/);
  });

  it('says to load an object that never was, and leaves the target alone', async () => {
    const project = await createProject(TABLE);
    project.catalog({ t: null });
    assert.match(await refusal(project), /no loaded copy.*tidemark load shop\.public\.t/);
    assert.deepEqual(await project.targetSchemas(), []);
  });
});
