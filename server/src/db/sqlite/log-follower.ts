/**
 * A busy writer starts its write-ahead log anew more often than a large database can be copied. Reading along tells
 * which pages were written meanwhile. The format is in https://www.sqlite.org/fileformat2.html#walformat.
 */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

const HEADER = { bytes: 32, pageSize: 8, salts: 16, checksum: 24 };
const FRAME = { bytes: 24, commit: 4, salts: 8, checksum: 16 };
const WAL_MAGIC = [0x377f0682, 0x377f0683];
const POLL_MS = 2;

type Checksum = [number, number];

export interface Written {
  /** Counted from 1. */
  pages: Set<number>;
  pageSize: number;
}

/** The log from one start to the next, as far as it has been read. */
class Generation {
  readonly pageSize: number;
  readonly pages = new Set<number>();
  private readonly frame: Buffer;
  /** Where the last commit ends, and the checksum there. */
  private end = HEADER.bytes;
  private checksum: Checksum;
  private fileSize = 0;

  constructor(readonly header: Buffer) {
    this.pageSize = header.readUInt32BE(HEADER.pageSize);
    this.frame = Buffer.alloc(FRAME.bytes + this.pageSize);
    this.checksum = [header.readUInt32BE(HEADER.checksum), header.readUInt32BE(HEADER.checksum + 4)];
  }

  /** Frames after the last commit may yet be written over, so they are read again next time. */
  readOn(file: number): void {
    const { frame } = this;
    this.fileSize = Math.max(this.fileSize, fstatSync(file).size);
    for (let { end: at, checksum } = this; this.readFrame(file, at); at += frame.length) {
      checksum = this.add(this.add(checksum, frame.subarray(0, FRAME.salts)), frame.subarray(FRAME.bytes));
      if (checksum.some((sum, index) => sum !== frame.readUInt32BE(FRAME.checksum + 4 * index))) return;
      this.pages.add(frame.readUInt32BE(0));
      if (frame.readUInt32BE(FRAME.commit) !== 0) [this.end, this.checksum] = [at + frame.length, checksum];
    }
  }

  /** Reads the rest, which stays in the file until the next generation reaches it. False if any of it may be gone. */
  finish(file: number, next: Buffer): boolean {
    this.readOn(file);
    const { size } = fstatSync(file);
    const isCut = size < this.fileSize || (size > this.end && size < this.end + this.frame.length);
    const follows = next.readUInt32BE(HEADER.salts) === (this.header.readUInt32BE(HEADER.salts) + 1) >>> 0;
    return follows && !isCut && this.end > HEADER.bytes && this.readFrame(file, this.end - this.frame.length);
  }

  /** False unless a frame of this generation is there. */
  private readFrame(file: number, at: number): boolean {
    const { frame, header } = this;
    if (readSync(file, frame, 0, frame.length, at) < frame.length) return false;
    return frame.subarray(FRAME.salts, FRAME.checksum).equals(header.subarray(HEADER.salts, HEADER.checksum));
  }

  private add([first, second]: Checksum, bytes: Buffer): Checksum {
    const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const littleEndian = this.header.readUInt32BE(0) % 2 === 0;
    for (let at = 0; at < bytes.length; at += 8) {
      first = (first + words.getInt32(at, littleEndian) + second) | 0;
      second = (second + words.getInt32(at + 4, littleEndian) + first) | 0;
    }
    return [first >>> 0, second >>> 0];
  }
}

/** Follows a log from now until `stop`. */
export class LogFollower {
  private readonly timer = setInterval(() => this.poll(), POLL_MS);
  private current: Generation | undefined;
  private pages = new Set<number>();
  private lostTrack = false;

  constructor(private readonly path: string) {
    this.poll();
  }

  /** The pages in the generations that have ended since the last call. Undefined if some may have gone unseen. */
  takeWritten(): Written | undefined {
    this.poll();
    const { pages, current } = this;
    this.pages = new Set();
    return current && !this.lostTrack ? { pages, pageSize: current.pageSize } : undefined;
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private poll(): void {
    try {
      this.lostTrack ||= !withFile(this.path, 'r', (file) => this.follow(file));
    } catch {
      // There is no log, or it can't be read, which copying it will report.
      this.lostTrack = true;
    }
  }

  private follow(file: number): boolean {
    const header = Buffer.alloc(HEADER.bytes);
    if (readSync(file, header, 0, header.length, 0) < header.length || !WAL_MAGIC.includes(header.readUInt32BE(0)))
      return false;
    if (!this.current?.header.equals(header)) {
      if (this.current && !this.current.finish(file, header)) return false;
      this.current?.pages.forEach((page) => this.pages.add(page));
      this.current = new Generation(header);
    }
    this.current.readOn(file);
    return true;
  }
}

export function withFile<T>(path: string, flags: string, work: (file: number) => T): T {
  const file = openSync(path, flags);
  try {
    return work(file);
  } finally {
    closeSync(file);
  }
}
