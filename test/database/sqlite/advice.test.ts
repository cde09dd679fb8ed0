import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { publicData } from '../../support/public-data';
import { advice, assertWritable, proposed } from '../advice/fixture';
import { sqliteProject } from './fixture';

const large = (name: string): string => `
  create table ${name} (id integer primary key, v int, updated_at datetime not null default current_timestamp);
  with recursive n (i) as (select 1 union all select i + 1 from n where i < 100000) insert into ${name} (id) select i from n;`;

describe('advice on SQLite', () => {
  it('leaves Chinook on full loads, and takes no birth or hire date for a watermark', async () => {
    const project = await sqliteProject('');
    writeFileSync(join(project.folder, 'shop.db'), publicData('chinook/chinook.sqlite'));
    project.catalog({ '*': null });
    const { objects } = await project.json('suggest');
    assert.equal(
      objects.filter((it) => it.mergeStrategy === 'full' && it.key.length > 0 && !it.changes.length).length,
      11,
    );
    assert.deepEqual(
      objects.flatMap((it) => it.watermarkCandidate?.field ?? []),
      ['InvoiceDate'],
    );
  });

  it('proposes an incremental load where a trigger stamps or refuses every update', async () => {
    const stamp = (name: string): string =>
      `begin update ${name} set updated_at = datetime('now') where id = new.id; end;`;
    const project = await sqliteProject(`${['t', 'log', 'partly'].map(large).join('')}
      create trigger a after update on t for each row when new.updated_at = old.updated_at ${stamp('t')}
      create trigger b after update on partly when new.v > 0 ${stamp('partly')}
      create trigger c before update on log begin select raise(abort, 'no'); end;`);
    project.catalog({ '*': null });
    const of = await advice(project);
    assert.deepEqual(proposed(of('t')), { mergeStrategy: 'incremental', watermark: 'updated_at', deletes: 'hard' });
    assert.deepEqual([of('log').mergeStrategy, of('log').watermarkCandidate?.evidence], ['incremental', 'appendOnly']);
    assert.deepEqual(proposed(of('partly')), {});
    project.catalog({ t: null });
    await assertWritable(project);
  });
});
