/**
 * A database in SQL_ASCII takes any byte, and one in WIN1252 or its kin takes some that stand for no character. The
 * server fails a whole read at the first of them, so such a table is read as stored and converted here.
 */
import { isAscii, isUtf8 } from 'node:buffer';
import { DatabaseFailure } from '../../common/database-failure';
import type { ReadRequest } from '../../common/source';
import { withoutUglyRows } from '../../common/undeliverable-rows';
import { FIRST_BEYOND_ASCII, isSingleByte, tryCharacters } from '../common/characters';
import { copyOut } from './copy-out';
import type { ServerConnection } from './server-connection';

/** In these, every byte is a character. */
const WITHOUT_GAPS = /^(LATIN(?!3)|KOI8|ISO_8859_5|WIN866|WIN1256)/;
const WITH_TEXT = /^(text|character|name|json|xml|tsvector|tsquery)/;
const NO_CHARACTER = ['22021', '22P05'];
/** Is no part of any UTF-8. */
const STRAY = '\xff';

/** Costs a scan of the text fields, but only in such an encoding, and lets a sound table travel as any other does. */
export async function hasStrayBytes(
  connection: ServerConnection,
  request: ReadRequest,
  statement: string,
): Promise<boolean> {
  if (!isSingleByte(connection.encoding) || WITHOUT_GAPS.test(connection.encoding)) return false;
  const names = request.fields.map((_, index) => `field_${index}`);
  const texts = names.filter((_, index) => WITH_TEXT.test(request.fields[index]?.targetType ?? ''));
  if (texts.length === 0) return false;
  const counts = texts.map((name) => `pg_catalog.count(pg_catalog.convert_to(${name}::text, 'UTF8'))`);
  await connection.runAll('savepoint converting');
  try {
    await connection.run(`select ${counts.join(', ')} from (${statement}\n) as read (${names.join(', ')})`);
    return false;
  } catch (error) {
    if (!(error instanceof DatabaseFailure && NO_CHARACTER.includes(error.code ?? ''))) throw error;
    await connection.runAll('rollback to converting');
    return true;
  }
}

/** The rows as COPY's text in UTF-8. Those with a stray byte are rejected; a page shows them as well as it can. */
export async function* copyOutLeniently(
  connection: ServerConnection,
  request: ReadRequest,
  statement: string,
): AsyncGenerator<Buffer> {
  const isUnspecified = connection.encoding === 'SQL_ASCII';
  const stored = copyOut(connection, statement, `format text, encoding '${connection.encoding}'`);
  const data = isUnspecified ? stored : inUtf8(stored, await charactersOf(connection));
  const reason = `The text holds a byte that is no character in ${isUnspecified ? 'UTF-8' : connection.encoding}.`;
  yield* request.rejects ? withoutUglyRows(data, request, (text) => (isUtf8(text) ? undefined : reason)) : data;
}

function charactersOf(connection: ServerConnection): Promise<(string | undefined)[]> {
  const byte = `pg_catalog.decode(pg_catalog.to_hex(n), 'hex')`;
  const converted = `pg_catalog.convert(${byte}, pg_catalog.getdatabaseencoding(), 'UTF8')`;
  return tryCharacters(async (sql) => (await connection.run(sql)).rows[0]?.[0], converted, 0xff);
}

async function* inUtf8(data: AsyncIterable<Buffer>, characters: (string | undefined)[]): AsyncGenerator<Buffer> {
  // As latin1, a string has one character for each byte.
  const table = characters.map((character) => character && Buffer.from(character).toString('latin1'));
  const convert = (byte: string): string => table[byte.charCodeAt(0) - FIRST_BEYOND_ASCII] ?? STRAY;
  for await (const chunk of data) {
    yield isAscii(chunk) ? chunk : Buffer.from(chunk.toString('latin1').replace(/[\x80-\xff]/g, convert), 'latin1');
  }
}
