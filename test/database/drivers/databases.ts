import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openSession, openSource } from '../../../server/src/db/connect';
import { sharedPostgres } from '../../support/postgres';

export function endpointOf(database, login = database.login, keywords = {}) {
  const place = { host: '127.0.0.1', port: String(database.port), dbname: database.name };
  return { kind: 'postgres', name: 'shop', keywords: { ...place, ...login, ...keywords } };
}

/** Opens things for the tests of one `describe`, and closes them after each test, or after all with `after`. */
export function scope(hook = afterEach) {
  const cleanUps = [];
  hook(async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  });
  const kept = (opened) => {
    cleanUps.push(() => opened.close());
    return opened;
  };
  const folder = (prefix = 'tidemark db é#-') => {
    const made = mkdtempSync(join(tmpdir(), prefix));
    cleanUps.push(() => rmSync(made, { recursive: true, force: true }));
    return made;
  };
  const database = async () => {
    const server = await sharedPostgres();
    const created = await server.createDatabase();
    cleanUps.push(() => server.dropDatabase(created));
    return created;
  };
  const embedded = () => ({ kind: 'embedded', name: 'shop', directory: join(folder(), '.tidemark', 'shop') });
  return {
    folder,
    database,
    embedded,
    endpoint: async (kind) => (kind === 'embedded' ? embedded() : endpointOf(await database())),
    session: async (endpoint, options = {}) => kept(await openSession(endpoint, { create: 'yes', ...options })),
    source: async (endpoint, options = {}) => kept(await openSource(endpoint, options)),
  };
}

export async function runEach(session, statements) {
  for (const statement of statements) await session.query(statement);
}

export async function valueOf(session, sql) {
  return Object.values((await session.query(sql)).rows[0])[0];
}

export async function requestFor(source, name, changes = {}) {
  const object = (await source.describe()).metadata.objects.find((each) => each.name === name);
  return { object, fields: object.fields, descendants: [], options: {}, format: 'text', ...changes };
}

/** A read's rows as lines of COPY text. */
export function read(source, request) {
  return source.read(request, async (reading) => {
    const chunks = [];
    for await (const chunk of reading.data) chunks.push(chunk);
    return { ...reading, lines: Buffer.concat(chunks).toString().split('\n').slice(0, -1) };
  });
}

export async function* chunksOf(...texts) {
  for (const text of texts) yield Buffer.from(text);
}
