import { NEWLINE } from '../../../db/postgres/common/row-counter';

/** With wide rows, these end a piece or a batch before its count does, so that memory stays bounded. */
const PIECE_BYTES = 256 * 1024;
const BATCH_BYTES = 4 * 1024 * 1024;

export interface FeedSizes {
  fetchSize: number;
  batchCommitSize: number;
}

/** Whole rows of COPY text. */
interface Piece {
  chunks: Buffer[];
  endsBatch: boolean;
}

/** Cuts COPY text into batches of whole rows, reading one piece of at most `fetchSize` rows ahead of the writer. */
export class RowFeed {
  private readonly pieces: AsyncGenerator<Piece, undefined>;
  private ahead: Promise<Piece | undefined>;

  constructor(data: AsyncIterable<Buffer>, sizes: FeedSizes) {
    this.pieces = cut(data, sizes);
    this.ahead = this.fetch();
  }

  async hasMore(): Promise<boolean> {
    return (await this.ahead) !== undefined;
  }

  /** A failed read fails every later call too. */
  async take(): Promise<Piece | undefined> {
    const piece = await this.ahead;
    if (piece) this.ahead = this.fetch();
    return piece;
  }

  /** Does not wait: a read that is under way ends only when its source is closed. */
  close(): void {
    this.pieces.return(undefined).catch(() => undefined);
  }

  private fetch(): Promise<Piece | undefined> {
    const next = this.pieces.next().then(({ value }) => value);
    // Its failure is thrown to whoever takes it.
    next.catch(() => undefined);
    return next;
  }
}

/** The rows between two savepoints. They are kept as they stream past, in case the target refuses one. */
export class RowBatch {
  private readonly kept: Buffer[] = [];
  private ended = false;
  private turn: Promise<Buffer[]> = Promise.resolve([]);

  constructor(private readonly feed: RowFeed) {}

  async *stream(): AsyncGenerator<Buffer> {
    while (!this.ended) yield* await this.next();
  }

  /** All its rows, those that the stream had not come to included. */
  async whole(): Promise<Buffer> {
    while (!this.ended) await this.next();
    return Buffer.concat(this.kept);
  }

  /** In turns, since a refused COPY can still be waiting for a piece. */
  private next(): Promise<Buffer[]> {
    this.turn = this.turn.then(async () => {
      const piece = this.ended ? undefined : await this.feed.take();
      for (const chunk of piece?.chunks ?? []) this.kept.push(chunk);
      this.ended = piece?.endsBatch ?? true;
      return piece?.chunks ?? [];
    });
    return this.turn;
  }
}

async function* cut(data: AsyncIterable<Buffer>, sizes: FeedSizes): AsyncGenerator<Piece, undefined> {
  let chunks: Buffer[] = [];
  let [pieceRows, pieceBytes, batchRows, batchBytes] = [0, 0, 0, 0];
  for await (const chunk of data) {
    let [pieceStart, rowStart] = [0, 0];
    for (let end = chunk.indexOf(NEWLINE) + 1; end > 0; end = chunk.indexOf(NEWLINE, end) + 1) {
      pieceBytes += end - rowStart;
      rowStart = end;
      const endsBatch = ++batchRows >= sizes.batchCommitSize || batchBytes + pieceBytes >= BATCH_BYTES;
      if (++pieceRows < sizes.fetchSize && pieceBytes < PIECE_BYTES && !endsBatch) continue;
      yield { chunks: [...chunks, chunk.subarray(pieceStart, end)], endsBatch };
      [batchRows, batchBytes] = endsBatch ? [0, 0] : [batchRows, batchBytes + pieceBytes];
      [chunks, pieceRows, pieceBytes, pieceStart] = [[], 0, 0, end];
    }
    pieceBytes += chunk.length - rowStart;
    if (pieceStart < chunk.length) chunks.push(chunk.subarray(pieceStart));
  }
  if (chunks.length > 0) yield { chunks, endsBatch: true };
}
