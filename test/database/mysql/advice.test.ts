import assert from 'node:assert/strict';
import { closeMariaDbSessions, mariaDbProject, series } from '../../support/mariadb-project';
import { advice, proposed } from '../advice/fixture';

const STAMP = 'timestamp not null default current_timestamp on update current_timestamp';

describe('advice on MariaDB', () => {
  afterEach(closeMariaDbSessions);

  it('proposes an incremental load of a large table whose stamp misses nothing', async () => {
    const { project } = await mariaDbProject(`
      create table small (id int primary key, Seen datetime, expires_at ${STAMP});
      create trigger touch before update on small for each row set NEW.seen = now();
      create table t (id int primary key, geaendert ${STAMP}, key (geaendert));
      create table child (id int primary key, parent int, updated_at timestamp null default current_timestamp on update current_timestamp,
        foreign key (parent) references small (id) on delete set null);
      insert into t (id) ${series(120000)}; insert into child (id) select id from t; analyze table t, child`);
    project.catalog({ '*': null });
    const of = await advice(project);
    assert.deepEqual(proposed(of('t')), { mergeStrategy: 'incremental', watermark: 'geaendert', deletes: 'hard' });
    assert.equal(of('t').watermarkCandidate?.indexed, true);
    assert.deepEqual([proposed(of('small')), of('small').watermarkCandidate?.field], [{}, 'Seen']);
    assert.match(of('child').reasons.join(), /Stay with `full`.*deleting a parent row changes `parent`/);
    assert.deepEqual(of('child').measured, { rows: 100_000, complete: false });
  });
});
