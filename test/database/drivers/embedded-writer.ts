/**
 * A program for tests to kill. It opens the embedded database, prints what it finds there, commits some rounds of work
 * and closes it, naming each step as it begins.
 */
import { writeSync } from 'node:fs';
import { openSession } from '../../../server/src/db/connect';
import type { Session } from '../../../server/src/db/common/session';

const ROWS = 2000;
const ROUNDS = 3;

/** Each round adds rows, updates all of the round before, and replaces a table. */
const FINDINGS = `
  select round, (select count(*) from public.rows) = round * ${ROWS} as counted,
    (select count(*) from public.rows where id > 0 and note = md5(id::text)) = round * ${ROWS} as indexed,
    (select count(*) from public.rows where seen) = greatest(round - 1, 0) * ${ROWS} as updated,
    (select count(*) from public.latest where made = round) = least(round, 1) * ${ROWS} as replaced
  from public.progress`;

const say = (line: string) => writeSync(1, `${line}\n`);

async function prepare(session: Session): Promise<void> {
  await session.query('create table if not exists public.progress as select 0 as round');
  await session.query('create table if not exists public.rows (id int primary key, note text, seen boolean)');
  await session.query('create table if not exists public.latest (made int)');
  await session.query('set enable_seqscan = off');
}

async function writeRound(session: Session, round: number): Promise<void> {
  say('loading');
  async function* ids() {
    yield Buffer.from(Array.from({ length: ROWS }, (_, index) => `${(round - 1) * ROWS + index + 1}\n`).join(''));
  }
  await session.query('create temp table stage (id int) on commit drop');
  await session.copyIn({ table: 'stage', columns: ['id'], format: 'text' }, ids());
  await session.query('update public.rows set seen = true where not seen');
  await session.query('insert into public.rows select id, md5(id::text), false from stage');
  await session.query('drop table public.latest');
  await session.query(`create table public.latest as select ${round} as made from stage`);
  await session.query(`update public.progress set round = ${round}`);
  if (round % 2 === 0) await session.query('checkpoint');
  say('committing');
}

async function main(): Promise<void> {
  say('opening');
  const session = await openSession(JSON.parse(process.argv[2] ?? ''), { create: 'yes' });
  await session.transaction(() => prepare(session));
  const [found] = (await session.query(FINDINGS)).rows;
  say(`found ${Object.values(found ?? {}).join(' ')}`);
  const first = Number(found?.round) + 1;
  for (let round = first; round < first + ROUNDS; round++) {
    await session.transaction(() => writeRound(session, round));
    say(`committed ${round}`);
  }
  say('closing');
  await session.close();
  say('closed');
}

void main();
