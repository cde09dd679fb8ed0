import { readValue } from '../../db/common/copy-text';
import type { Session, Value } from '../../db/common/session';

/** Hands over a query's rows a few at a time, however large they are. The session is busy meanwhile. */
export async function eachRows(
  session: Session,
  select: string,
  take: (rows: Value[][]) => Promise<void> | void,
): Promise<void> {
  let begun: Buffer[] = [];
  await session.copyOut(select, 'format text', async (chunk) => {
    const end = chunk.lastIndexOf('\n');
    if (end < 0) return void begun.push(chunk);
    const lines = Buffer.concat([...begun, chunk.subarray(0, end)]).toString();
    begun = [chunk.subarray(end + 1)];
    await take(lines.split('\n').map((line) => line.split('\t').map(readValue)));
  });
}
