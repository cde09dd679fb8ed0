/** A target in LATIN1 or the like would fail a whole COPY at the first character that it lacks. */
import { isAscii } from 'node:buffer';
import type { Session } from '../../db/common/session';
import type { ReadRequest, RejectSink, Source } from '../../db/common/source';
import { withoutUglyRows } from '../../db/common/undeliverable-rows';
import { isSingleByte, tryCharacters } from '../../db/postgres/common/characters';

type Reader = Pick<Source, 'read'>;

/** By encoding, what matches the characters that it lacks. */
const lacking = new Map<string, RegExp>();

/** Reads as `source` does, but rejects the rows that `target` cannot store. */
export function storableIn(target: Session, source: Reader): Reader {
  const encoding = narrowEncoding(target);
  if (!encoding) return source;
  return {
    async read(asked, consume) {
      const lacks = await lackingIn(target, encoding);
      const rejects = asked.rejects && spellingOut(asked.rejects, lacks);
      const request: ReadRequest = { ...asked, rejects, format: 'text', preferredOrder: undefined };
      const flawOf = (text: Buffer): string | undefined => {
        const [found] = isAscii(text) ? [] : (text.toString().match(lacks) ?? []);
        return found && `The text holds ${found}, which the target's encoding, ${encoding}, lacks.`;
      };
      return source.read(request, (reading) =>
        consume({ ...reading, data: withoutUglyRows(reading.data, request, flawOf) }),
      );
    },
  };
}

/** A text for people to read, such as a comment, with the code points of the characters that `target` lacks. */
export async function legibleIn(target: Session, text: string): Promise<string> {
  const encoding = narrowEncoding(target);
  return encoding ? spelledOut(text, await lackingIn(target, encoding)) : text;
}

function narrowEncoding({ encoding }: Session): string | undefined {
  return encoding === 'UTF8' || encoding === 'SQL_ASCII' ? undefined : encoding;
}

/** Goes by what comes back, since an encoding may take a character and keep another. */
async function lackingIn(target: Session, encoding: string): Promise<RegExp> {
  const known = lacking.get(encoding);
  if (known) return known;
  const character = `pg_catalog.unistr('\\+' || pg_catalog.lpad(pg_catalog.to_hex(n), 6, '0'))`;
  const kept = await tryCharacters(
    async (sql) => Object.values((await target.query(sql)).rows[0] ?? {})[0],
    `pg_catalog.convert_to(${character}, 'UTF8')`,
    lastCodePoint(encoding),
  );
  const lacks = new RegExp(`[^\\0-\\x7f${kept.join('').replace(/\p{ASCII}/gu, '')}]`, 'gu');
  lacking.set(encoding, lacks);
  return lacks;
}

function lastCodePoint(encoding: string): number {
  if (isSingleByte(encoding)) return 0x25ff;
  return encoding === 'EUC_JIS_2004' || encoding === 'EUC_TW' ? 0x2ffff : 0xffff;
}

function spelledOut(text: string, lacks: RegExp): string {
  const codePoint = (character: string): string => (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return text.replace(lacks, (found) => `<U+${codePoint(found).padStart(4, '0')}>`);
}

/** Rejects are stored in the target too. */
function spellingOut(sink: RejectSink, lacks: RegExp): RejectSink {
  const spell = (text: string): string => spelledOut(text, lacks);
  return {
    key: sink.key,
    add: ({ position, reason, raw, key, ...row }) =>
      sink.add({
        ...row,
        position: spell(position),
        reason: spell(reason),
        raw: spell(raw),
        key: key?.every((value) => value === null || spell(value) === value) ? key : undefined,
      }),
  };
}
