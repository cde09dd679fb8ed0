/**
 * Picks a few columns out of a rows event, and steps over the others. zongji decodes every column, gives NULL for one
 * that is left out, and drops partial JSON updates.
 */
import { inflateSync } from 'node:zlib';
import { Cursor, hasBit } from './log-cursor';
import { HEADER_BYTES } from './log-events';
import { TYPE, type Column } from './log-table-map';

/** By column: its bytes; null for NULL; undefined if it was not asked for, or the log leaves it out. */
export type Image = (Buffer | null | undefined)[];

export interface RowChange {
  before?: Image;
  after?: Image;
}

interface Layout {
  action: 'insert' | 'update' | 'delete';
  hasExtras?: boolean;
  isCompressed?: boolean;
  isPartial?: boolean;
}

const three = (first: number, traits: Omit<Layout, 'action'>): [number, Layout][] =>
  (['insert', 'update', 'delete'] as const).map((action, index) => [first + index, { action, ...traits }]);

/** By the event's type. */
export const ROW_LAYOUTS = new Map<number, Layout>([
  ...three(23, {}),
  ...three(30, { hasExtras: true }),
  [39, { action: 'update', hasExtras: true, isPartial: true }],
  ...three(166, { isCompressed: true }),
  ...three(169, { hasExtras: true, isCompressed: true }),
]);

export function tableIdOf(event: Buffer): number {
  return event.readUIntLE(HEADER_BYTES, 6);
}

export function rowChanges(event: Buffer, layout: Layout, columns: Column[], wanted: Set<number>): RowChange[] {
  let cursor = new Cursor(event, HEADER_BYTES + 8);
  if (layout.hasExtras) cursor.skip(cursor.integer(2) - 2);
  const count = cursor.packed();
  const present = (): [number, Column][] => {
    const start = cursor.skip(Math.ceil(count / 8));
    return [...columns.entries()].filter(([index]) => hasBit(event, start, index));
  };
  const inBefore = layout.action === 'insert' ? undefined : present();
  const inAfter = layout.action === 'delete' ? undefined : present();
  if (layout.isCompressed) {
    cursor.skip(cursor.integer(1) & 7);
    cursor = new Cursor(inflateSync(cursor.rest()));
  }
  const partialBytes = Math.ceil(columns.filter(({ type }) => type === TYPE.json).length / 8);
  const changes: RowChange[] = [];
  // A row of nothing but defaults takes no bytes under MINIMAL, and is a change all the same.
  do {
    const start = cursor.at;
    const before = inBefore && imageAt(cursor, inBefore, wanted);
    if (layout.isPartial && cursor.packed() & 1) cursor.skip(partialBytes);
    changes.push({ before, after: inAfter && imageAt(cursor, inAfter, wanted) });
    if (cursor.at === start) break;
  } while (cursor.hasMore);
  return changes;
}

function imageAt(cursor: Cursor, present: [number, Column][], wanted: Set<number>): Image {
  const nulls = cursor.skip(Math.ceil(present.length / 8));
  const image: Image = [];
  let bit = 0;
  for (const [index, { width, isCounted }] of present) {
    const isNull = hasBit(cursor.buffer, nulls, bit++);
    const length = isNull ? 0 : isCounted ? cursor.integer(width) : width;
    if (wanted.has(index)) image[index] = isNull ? null : cursor.bytes(length);
    else cursor.skip(length);
  }
  return image;
}
