/** The events between two places of the log, in bounded batches. */
import { setTimeout } from 'node:timers/promises';
import { Failure } from '../../protocol/failure';
import type { Command, Connection } from './connection';
import { Cursor } from './log-cursor';
import { isBefore, type Place } from './log-place';
import { asReplica, type Decode } from './log-replica';

export const HEADER_BYTES = 19;
export const EVENT = { stop: 3, rotate: 4, format: 15, tableMap: 19, payload: 40 };

export interface LogEvent {
  type: number;
  /** With its header, and without its checksum. */
  bytes: Buffer;
  /** In a compressed transaction, where that begins. */
  place: Place;
  decode: Decode;
  /** Of a file's first event: the file before it was not closed. */
  followsCrash?: boolean;
}

const BATCH_BYTES = 256 * 1024;
const COMPRESSED_SLICE_BYTES = 1024;
const CHECKSUM_BYTES = 4;
const [TYPE_AT, LENGTH_AT, END_AT, FLAGS_AT] = [4, 9, 13, 17];
const ARTIFICIAL = 0x20;
const OFFSET_RANGE = 2 ** 32;
const PAUSES_MS = [10, 50, 200, 1000, 5000, 20_000];

/** Each file begins with its format event, even one that is read from the middle. */
export async function* eventsBetween(
  connect: () => Promise<Connection>,
  from: Place,
  to: Place,
): AsyncGenerator<LogEvent[]> {
  const walk = new Walk(from, to);
  for (const pause of PAUSES_MS) {
    const connection = await connect();
    try {
      const { dump, decode } = await asReplica(connection, walk.place);
      walk.hasChecksums = false;
      for await (const batch of batchesOf(connection, dump)) {
        yield* expanded(batch.flatMap((bytes) => walk.step(bytes, decode) ?? []));
        if (walk.isDone) return;
      }
    } finally {
      await connection.close();
    }
    // MySQL tells of a transaction before that is on disk, and sends it only afterwards.
    await setTimeout(pause);
  }
  throw new Failure(`The server stopped sending its binary log before ${to.file}:${to.offset}. Run it again.`);
}

/** Keeps track of the place, which an event's header gives only in part. */
class Walk {
  hasChecksums = false;
  private isInFile = false;
  private isClosed = false;
  private crashed = false;

  constructor(
    public place: Place,
    private readonly to: Place,
  ) {}

  get isDone(): boolean {
    return this.isInFile && !isBefore(this.place, this.to);
  }

  step(whole: Buffer, decode: Decode): LogEvent | undefined {
    if (this.isDone) return undefined;
    const { place } = this;
    const type = whole.readUInt8(TYPE_AT);
    if (type === EVENT.format) this.hasChecksums = whole.at(-1 - CHECKSUM_BYTES) === 1;
    const bytes = this.hasChecksums ? whole.subarray(0, -CHECKSUM_BYTES) : whole;
    if (type === EVENT.rotate) return void this.rotate(bytes, decode);
    const end = bytes.readUInt32LE(END_AT);
    // The header has the low 32 bits, or 0 where the server leaves them out.
    if (end > 0 && !(bytes.readUInt16LE(FLAGS_AT) & ARTIFICIAL) && (type !== EVENT.format || place.offset < end)) {
      const gain = (end - (place.offset % OFFSET_RANGE) + OFFSET_RANGE) % OFFSET_RANGE;
      if (end > place.offset || gain < OFFSET_RANGE / 2) this.place = { file: place.file, offset: place.offset + gain };
    }
    this.isClosed = type === EVENT.stop;
    if (type !== EVENT.format) return { type, bytes, place, decode };
    this.isInFile = true;
    return { type, bytes, place, decode, followsCrash: this.crashed };
  }

  private rotate(bytes: Buffer, decode: Decode): void {
    const { binlogName: file, position } = decode(bytes) as { binlogName: string; position: number };
    if (file === this.place.file) return;
    this.crashed = !this.isClosed && (bytes.readUInt16LE(FLAGS_AT) & ARTIFICIAL) !== 0;
    this.place = { file, offset: Number(position) };
    this.isInFile = false;
  }
}

/** The socket is paused while a batch waits. */
async function* batchesOf(connection: Connection, dump: Command): AsyncGenerator<Buffer[]> {
  const state = { running: true, bytes: 0, wake: (): void => undefined };
  const events: Buffer[] = [];
  const done = connection.send(dump, ({ buffer, offset, end }) => {
    events.push(buffer.subarray(offset + 1, end));
    if ((state.bytes += end - offset) >= BATCH_BYTES) connection.pause();
    state.wake();
  });
  const settle = (): void => {
    state.running = false;
    state.wake();
  };
  done.then(settle, settle);
  while (state.running || events.length > 0) {
    state.bytes = 0;
    if (events.length > 0) yield events.splice(0);
    else
      await new Promise<void>((resolve) => {
        state.wake = resolve;
        connection.resume();
      });
  }
  await done;
}

async function* expanded(events: LogEvent[]): AsyncGenerator<LogEvent[]> {
  let start = 0;
  for (const [index, event] of events.entries()) {
    if (event.type !== EVENT.payload) continue;
    yield events.slice(start, index);
    yield* eventsIn(event);
    start = index + 1;
  }
  yield events.slice(start);
}

/** Of a transaction that MySQL compressed with zstd. It is never held uncompressed as a whole. */
async function* eventsIn({ bytes, place, decode }: LogEvent): AsyncGenerator<LogEvent[]> {
  const { Decompress } = await import('./zongji.js');
  const { isCompressed, payload } = payloadOf(bytes);
  let [parts, size, needed]: [Uint8Array[], number, number] = [[], 0, HEADER_BYTES];
  const take = (part: Uint8Array): void => {
    parts.push(part);
    size += part.length;
  };
  const zstd = new Decompress(take);
  for (let at = 0; at < payload.length; at += COMPRESSED_SLICE_BYTES) {
    const slice = payload.subarray(at, at + COMPRESSED_SLICE_BYTES);
    if (isCompressed) zstd.push(slice, at + slice.length === payload.length);
    else take(slice);
    if (size < needed) continue;
    const events: LogEvent[] = [];
    let rest = Buffer.concat(parts);
    while (rest.length >= (needed = rest.length < HEADER_BYTES ? HEADER_BYTES : rest.readUInt32LE(LENGTH_AT))) {
      events.push({ type: rest.readUInt8(TYPE_AT), bytes: rest.subarray(0, needed), place, decode });
      rest = rest.subarray(needed);
    }
    [parts, size] = [[rest], rest.length];
    yield events;
  }
  if (size > 0) throw new RangeError('A compressed transaction of the binary log ends too soon.');
}

function payloadOf(event: Buffer): { isCompressed: boolean; payload: Buffer } {
  const [END_OF_FIELDS, COMPRESSION, ZSTD] = [0, 2, 0];
  const cursor = new Cursor(event, HEADER_BYTES);
  let isCompressed = false;
  for (let field = cursor.packed(); field !== END_OF_FIELDS; field = cursor.packed()) {
    const value = cursor.counted();
    if (field === COMPRESSION) isCompressed = value[0] === ZSTD;
  }
  return { isCompressed, payload: cursor.rest() };
}
