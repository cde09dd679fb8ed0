import type { RowGroup } from 'hyparquet';
import { Failure } from '../../../../protocol/failure';
import type { StoredFile } from '../../storage/storage';
import type { Batch, FileColumn, FileTable, InspectRequest, LineEnding, WantedColumn } from '../format';
import { fitFor } from '../fit';
import { Cursor, type Reading } from './cursor';
import { fieldsOf, isNested, JsonAssembler, TooLong, typesOf, type Field } from './fields';
import { Damage, damaged, encrypted, readFooter } from './footer';
import { parquetSchema } from './hyparquet.js';
import { BatchWriter, type CellReader } from './lines';
import { Unsupported, type Leaf, type Raw } from './pages';
import { scalarOf, type Scalar } from './scalars';

const MEGABYTE = 2 ** 20;
/** Of the unpacked pages that a row group needs at one time. */
const MAX_HELD_BYTES = 256 * MEGABYTE;

interface Wanted extends WantedColumn {
  /** Absent where only other files of the set have it. */
  field?: Field;
}

export async function inspectParquet(file: StoredFile, { signal }: InspectRequest): Promise<FileTable> {
  const footer = await readFooter(file);
  let fields: Map<string, Field>;
  try {
    fields = byName(fieldsOf(parquetSchema(footer)));
    const leaves = [...fields.values()].reduce((count, field) => count + field.leaves.length, 0);
    if (footer.row_groups.some((group) => group.columns.length !== leaves))
      throw new Damage('its schema and its row groups disagree');
  } catch (cause) {
    throw damaged(file, 'in its footer', cause);
  }
  return {
    columns: [...fields].map(([name, field]) => columnOf(name, field, footer.row_groups)),
    rows: Number(footer.num_rows),
    unit: 'row',
    async *read(columns, { ending } = {}) {
      const wanted = columns.map((column) => ({ ...column, field: fields.get(column.name) }));
      let before = 0;
      for (const group of footer.row_groups) {
        if (group.num_rows > 0n) yield* new GroupReader(file, group, before, wanted).rows(ending, signal);
        before += Number(group.num_rows);
      }
    },
  };
}

/** A field with no name, or with that of an earlier one, is numbered. */
function byName(fields: Field[]): Map<string, Field> {
  const written = new Set(fields.map(({ element }) => element.name));
  const named = new Map<string, Field>();
  fields.forEach((field, index) => {
    const own = field.element.name;
    const base = own || `column_${index + 1}`;
    let name = base;
    for (let number = 2; named.has(name) || (name !== own && written.has(name)); number++) name = `${base}_${number}`;
    named.set(name, field);
  });
  return named;
}

function columnOf(name: string, field: Field, [group]: RowGroup[]): FileColumn {
  const heading = field.element.name && field.element.name !== name ? field.element.name : undefined;
  try {
    if (field.leaves.some(({ index }) => group?.columns[index]?.crypto_metadata)) throw new Unsupported('encryption');
    return { name, heading, ...typesOf(field) };
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    return { name, heading, type: 'unsupported', refusal: `It uses ${error.message}, which Tidemark can't read.` };
  }
}

class GroupReader {
  private readonly cursors: { cursor: Cursor<unknown>; name: string }[] = [];
  private readonly reading: Reading;
  private held = 0;
  private done = 0;
  /** The field at hand, for messages. */
  private name = '';

  constructor(
    private readonly file: StoredFile,
    private readonly group: RowGroup,
    private readonly before: number,
    private readonly wanted: Wanted[],
  ) {
    const leaves = wanted.reduce((count, { field }) => count + (field?.leaves.length ?? 0), 1);
    const window = Math.min(Math.ceil((16 * MEGABYTE) / leaves), MEGABYTE);
    this.reading = { file, window, hold: (bytes) => this.hold(bytes) };
  }

  async *rows(ending?: LineEnding, signal?: AbortSignal): AsyncGenerator<Batch> {
    const count = Number(this.group.num_rows);
    try {
      const readers = this.wanted.map((column) => this.readerOf(column));
      while (this.done < count) {
        let ready = count;
        for (const { cursor, name } of this.cursors) {
          this.name = name;
          ready = Math.min(ready, await cursor.rowsAfter(this.done));
        }
        while (this.done < ready) {
          signal?.throwIfAborted();
          yield this.batch(readers, ready, ending);
        }
      }
      for (const { cursor, name } of this.cursors) {
        this.name = name;
        if (!cursor.finished) throw new Damage('it has too many values');
      }
    } catch (cause) {
      throw cause instanceof Failure || signal?.aborted ? cause : this.failure(cause);
    }
  }

  private batch(readers: CellReader[], ready: number, ending?: LineEnding): Batch {
    const writer = new BatchWriter(ending);
    let index = 0;
    try {
      while (!writer.isFull && this.done < ready) {
        for (index = 0; index < readers.length; index++) writer.put(readers[index] as CellReader);
        writer.endRow(this.before + ++this.done);
      }
    } catch (error) {
      this.name = this.wanted[index]?.name ?? '';
      throw error;
    }
    return writer.finish();
  }

  private readerOf({ name, field, targetType }: Wanted): CellReader {
    if (!field) return () => null;
    this.name = name;
    const own = typesOf(field).targetType;
    const scalar = own === targetType && !isNested(field) ? scalarOf(field.element, false) : undefined;
    if (scalar?.write) {
      const { write, text } = scalar;
      const raws = this.open(name, field.leaves[0] as Leaf, (raw) => raw);
      return (out) => {
        const raw = raws.next();
        return raw === null ? null : write(raw, out) ? undefined : text(raw);
      };
    }
    const open = (leaf: Leaf, text: Scalar['text']): Cursor => this.open(name, leaf, text);
    const source =
      isNested(field) || (/^jsonb?$/.test(targetType) && own !== 'jsonb')
        ? new JsonAssembler(field, open)
        : open(field.leaves[0] as Leaf, scalarOf(field.element, false).text);
    if (own === targetType) return () => source.next();
    const fit = fitFor(targetType);
    return () => {
      const text = source.next();
      if (text === null) return null;
      if (typeof text !== 'string') return text.isExact && targetType === 'text' ? text.written : text;
      return !fit || fit.test(text) ? text : { written: text, expected: fit.expected };
    };
  }

  private open<T>(name: string, leaf: Leaf, text: (raw: Raw) => T): Cursor<T> {
    const chunk = this.group.columns[leaf.index];
    if (chunk?.crypto_metadata) throw encrypted(this.file);
    if (chunk?.file_path) throw new Unsupported('columns in other files');
    if (!chunk?.meta_data) throw new Damage('the footer does not describe the column');
    const cursor = new Cursor(this.reading, leaf, chunk.meta_data, text);
    this.cursors.push({ cursor, name });
    return cursor;
  }

  private hold(bytes: number): void {
    this.held += bytes;
    if (this.held <= MAX_HELD_BYTES) return;
    throw new Failure(
      `${this.place()}: the row group needs more than ${MAX_HELD_BYTES / MEGABYTE} MB of pages at once, which is the limit. ` +
        'Write the file with smaller pages or row groups, or disable fields that you do not need.',
    );
  }

  private failure(cause: unknown): Failure {
    if (cause instanceof Unsupported)
      return new Failure(`${this.place()} uses ${cause.message}, which Tidemark can't read. Export it without that.`);
    if (cause instanceof TooLong)
      return new Failure(
        `${this.place()} is longer than ${cause.megabytes} MB, which is the limit. Disable the field.`,
      );
    return damaged(this.file, `in field ${this.name}, near row ${this.before + this.done + 1}`, cause);
  }

  private place(): string {
    return `${this.file.name}, row ${this.before + this.done + 1}, field ${this.name}`;
  }
}
