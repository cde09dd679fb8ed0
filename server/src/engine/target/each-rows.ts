import { StringDecoder } from 'node:string_decoder';
import { readValue } from '../../db/common/copy-text';
import type { Session, Value } from '../../db/common/session';

/** Hands over a query's rows a few at a time, however large they are. The session is busy meanwhile. */
export async function eachRows(
  session: Session,
  select: string,
  take: (rows: Value[][]) => Promise<void> | void,
): Promise<void> {
  const decoder = new StringDecoder();
  let begun = '';
  await session.copyOut(select, 'format text', async (chunk) => {
    const lines = decoder.write(chunk).split('\n');
    lines[0] = begun + lines[0];
    begun = lines.pop() ?? '';
    if (lines.length > 0) await take(lines.map((line) => line.split('\t').map(readValue)));
  });
}
