/** What a user of the release has done before upgrading. After a change here, run `rebuild.ts`. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { Installation, Tidemark } from './release';

export interface Places {
  shop: string;
  lake: string;
  /** A MariaDB database that has run `BILLING`. */
  billing?: string;
}

export const SHOP = `
  create table customers (id int primary key, name text, password text);
  insert into customers values (1, 'Ada', 'secret'), (2, 'Łukasz', 'secret');
  create table orders (id int primary key, total numeric(8,2), at timestamptz);
  insert into orders values (1, 10, '2024-01-01 00:00Z'), (2, 20.5, '2024-01-02 00:00Z'), (3, 30, '2024-01-03 00:00Z');
  create table tickets (id bigint primary key, title text);
  insert into tickets values (1, 'one'), (2, 'two'), (3, 'three');
  create table prices (sku text, price int, at timestamp);
  insert into prices values ('a', 1, '2024-01-01'), ('a', 2, '2024-01-02'), ('b', 3, '2024-01-01');
  create table events (what text, amount numeric, ratio float8, doc jsonb, raw bytea, tags text[], at timestamptz);
  insert into events values
    ('tea', 1.50, 0.1, '{"a": 1}', '\\x00ff', '{a,NULL}', '2024-01-01 00:00Z'),
    ('tea', 1.50, 0.1, '{"a": 1}', '\\x00ff', '{a,NULL}', '2024-01-01 00:00Z'),
    ('', null, 'NaN', 'null', '', '{}', '2024-01-02 00:00Z');
  create table visits (id int primary key, page text);
  insert into visits values (1, '/'), (2, '/');
  create table archive (id int primary key)`;

export const BILLING = `
  create table invoices (id int primary key, total decimal(8,2), at datetime);
  insert into invoices values (1, 10, '2024-01-01'), (2, 20, '2024-01-02');
  create table payments (what varchar(20), paid bit(1), raw varbinary(4), at timestamp null);
  insert into payments values ('café', 1, 0x00ff, '2024-01-01'), (null, 0, '', '2024-01-02')`;

const LEGACY = `
  create table parts (id integer primary key, name text, at datetime);
  insert into parts values (1, 'nut', '2024-01-01 00:00:00'), (2, 'bolt', '2024-01-02 00:00:00');
  create table moves (id integer primary key, weight real);
  insert into moves values (1, 0.1), (2, null);`;

const FILES = {
  'rates_2024-01.csv': 'code,rate\nEUR,1.00\nPLN,4.30\n',
  'rates_2024-02.csv': 'code;rate\nPLN;4,35\nCZK;25,10\n',
  'stock.csv': 'sku,count,day\na,1,31.01.2024\nb,many,01.02.2024\nc,3,02.02.2024,extra\n',
};

/** Record 3 has a flag that means nothing. Key 4 is deleted, so an older record must not bring it back. */
const MERGED = `(1, 1, 'I', 'one'), (2, 1, 'I', 'two'), (3, 1, 'X', 'three'), (4, 1, 'I', 'four'), (4, 5, 'D', null)`;
const WAITING = `(1, 3, 'U', 'newest'), (1, 2, 'U', 'older'), (2, 2, 'D', null), (4, 3, 'U', 'late'), (5, 1, 'I', 'five')`;

function catalog({ shop, lake, billing }: Places): object {
  const byTime = { mergeStrategy: 'incremental', watermark: 'at' };
  const objects = {
    shop: {
      customers: { fields: { password: false } },
      orders: byTime,
      tickets: { mergeStrategy: 'direct', watermark: 'id', lookback: 0 },
      prices: { mergeStrategy: 'fullDedupe', candidateKey: ['sku'], watermark: 'at' },
      events: { mergeStrategy: 'append', watermark: 'at' },
      visits: { level: 'registered' },
      archive: { level: 'addressed' },
    },
    files: {
      rates: { mergeStrategy: 'incremental', candidateKey: ['code'], options: { files: 'rates_*.csv' } },
      stock: { mergeStrategy: 'append', rejectionThreshold: 2, fields: { count: { type: 'integer' } } },
    },
    legacy: { parts: byTime, moves: { mergeStrategy: 'append', watermark: 'id' } },
    ...(billing && { billing: { invoices: byTime, payments: { mergeStrategy: 'append', watermark: 'at' } } }),
  };
  const tables = { soft: { candidateKey: ['id'] }, hard: { candidateKey: ['id'], deleteType: 'hard' } };
  return {
    connections: { shop, lake, billing, files: 'csv:files', legacy: 'sqlite:legacy.db' },
    target: 'lake',
    settings: { levels: { lockToManaged: false, sampleProbability: 1 } },
    sources: Object.fromEntries(Object.entries(objects).map(([name, its]) => [name, { objects: its }])),
    replications: { sap: { timestampField: 'ts', changeField: 'op', tables } },
  };
}

/** Fills the folder and the target with the release's work. The source `shop` must have run `SHOP`. */
export async function useRelease({ folder, tidemark: release, write }: Installation, places: Places): Promise<void> {
  writeFileSync(join(folder, 'main.catalog.yaml'), stringify(catalog(places), { aliasDuplicateObjects: false }));
  mkdirSync(join(folder, 'files'));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(folder, 'files', name), text);
  execFileSync('sqlite3', ['-bail', join(folder, 'legacy.db')], { input: LEGACY });
  const stage = (records: string) => `insert into sap.soft values ${records}; insert into sap.hard values ${records}`;
  await write(
    'lake',
    `create schema sap; create table sap.soft (id int, ts int, op text, v text); create table sap.hard (like sap.soft);
     ${stage(MERGED)}`,
  );
  await release('extract');
  await release('load');
  await release('merge');
  await write('lake', stage(WAITING));
  writeFileSync(join(folder, ANSWERS_FILE), JSON.stringify(await answersOf(release)));
}

/** Holds what the release itself said about its state. */
export const ANSWERS_FILE = 'answers.json';

export async function answersOf(tidemark: Tidemark): Promise<object> {
  const { runs } = await tidemark('runs');
  const { rejects } = await tidemark('rejects');
  const { entries, unlocked } = await tidemark('audit');
  const { watermark, newest } = await tidemark('watermark', 'shop.orders');
  const { profile } = await tidemark('profile', 'shop.visits');
  return { runs, rejects, entries, unlocked, watermark, newest, profile };
}
