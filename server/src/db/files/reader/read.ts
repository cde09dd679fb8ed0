/** An object's rows, as input for COPY. */
import { Failure } from '../../../protocol/failure';
import type { Reading, ReadRequest } from '../../common/source';
import type { Batch, FileTable } from '../formats/format';
import { fetchingAhead } from '../storage/prefetched';
import type { StoredFile } from '../storage/storage';
import { readCursor, writeCursor } from './cursor';
import type { Described } from './describe';
import type { Member } from './members';
import { RowWriter } from './row-writer';

/** A small batch can make much text, where a format stores a repeated value once. */
const CHUNK_CHARACTERS = 1_000_000;

interface OpenFile {
  file: StoredFile;
  table: FileTable;
  writer: RowWriter;
  batches: AsyncIterable<Batch>;
}

export async function startReading(object: Described, request: ReadRequest): Promise<Reading> {
  if (object.problem !== undefined) throw new Failure(object.problem);
  const { page } = request;
  const opened: OpenFile[] = [];
  for (const member of fetchingAhead(unreadMembers(object, request.files?.cursor))) {
    const table = await member.table();
    const writer = new RowWriter(member, table, object.isSet, request);
    const batches = table.read(writer.wanted, { isPage: !!page, ending: writer.ending() });
    opened.push({ file: member.file, table, writer, batches });
  }
  let rows = 0;
  const pageIsFull = (): boolean => page !== undefined && rows >= page.offset + page.limit;

  async function* linesOf({ file, writer, batches }: OpenFile): AsyncGenerator<Buffer> {
    for await (const batch of batches) {
      // Before the rows go out, as changed ones may no longer fit the types that were found.
      await file.refuseChanged();
      let lines = '';
      const ready: Buffer[] = [];
      const take = (): Buffer => {
        if (lines !== '') ready.push(Buffer.from(lines));
        lines = '';
        return ready.length === 1 ? (ready.pop() as Buffer) : Buffer.concat(ready.splice(0));
      };
      for (const row of batch) {
        if ('bytes' in row) {
          ready.push(Buffer.from(lines), row.bytes);
          lines = '';
          rows += row.count;
          continue;
        }
        if (!page) lines += writer.line(row);
        else if (rows >= page.offset && !pageIsFull()) lines += writer.shown(row, page.characters);
        rows++;
        if (lines.length >= CHUNK_CHARACTERS) yield take();
      }
      if (lines !== '' || ready.length > 0) yield take();
      if (pageIsFull()) return;
    }
  }

  async function* data(): AsyncGenerator<Buffer> {
    try {
      for (const each of page ? opened : fetchingAhead(opened)) if (!pageIsFull()) yield* linesOf(each);
    } finally {
      // Also after a failure, for which a change is the better explanation.
      for (const { file } of opened) await file.refuseChanged();
    }
  }

  const now = new Date().toISOString();
  const cursor = (): string => writeCursor(object.members.map(({ file, findings }) => [file.name, findings]));
  return {
    format: 'text',
    data: data(),
    rowsSoFar: () => rows,
    statement: opened.map(describeRead).join('\n') || '-- no new or changed file',
    clock: request.watermark && { oldestOpen: now, now },
    cursor: object.isSet ? cursor : undefined,
    warnings: opened.flatMap(({ table, writer }) => table.warnings?.(writer.wanted) ?? []),
  };
}

function unreadMembers({ isSet, members }: Described, cursor: string | undefined): Member[] {
  if (!isSet || cursor === undefined) return members;
  const read = readCursor(cursor);
  return members.filter(({ file, findings }) => read.get(file.name)?.digest !== findings.digest);
}

function describeRead({ file, table: { summary } }: OpenFile): string {
  return `-- ${JSON.stringify(file.name)}${summary === undefined ? '' : `: ${summary}`}`;
}
