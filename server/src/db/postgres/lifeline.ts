import type { Socket } from 'node:net';
import { DatabaseError, type Client } from 'pg';
import { DatabaseFailure } from '../database-failure';
import { PeerWatch, type Verdict } from '../peer-watch';
import type { Connection } from '../pgsql/connection';
import { examine, type Backend } from './backend';
import { CopyProgress } from './copy-progress';
import { SilentBlockers, vouchFor } from './dead-clients';

export interface Owner {
  client: Client;
  /** Sends an empty statement. */
  ping(): void;
  /** A second connection to the same server. */
  openAside(signal: AbortSignal): Promise<Connection>;
  /** Logs in a second time, and leaves without a statement. */
  knock(signal: AbortSignal): Promise<void>;
  giveUp(error: Error): void;
}

/** One connection's signs of life, both ways: it watches for the server's, and gives the client's. */
export class Lifeline {
  /** Known once the session is set up. */
  backend: Backend | undefined;
  private readonly socket: Socket;
  private readonly watch: PeerWatch;
  private readonly blockers = new SilentBlockers();
  /** The statement under way. */
  private turn: { readBefore: number; flushed?: boolean } | undefined;
  /** The COPY into the server that is under way. */
  private feed: { starved: boolean; progress: CopyProgress; voucher?: AbortController } | undefined;

  constructor(
    private readonly owner: Owner,
    timeoutMs: number,
  ) {
    this.socket = owner.client.connection.stream as Socket;
    this.watch = new PeerWatch(
      {
        socket: this.socket,
        awaitsServer: () => this.awaitsServer(),
        ask: (signal) => this.ask(signal),
        tick: (quiet) => this.showLife(quiet),
        giveUp: (error) => owner.giveUp(error),
      },
      timeoutMs,
    );
  }

  /** No pooler is in between, which would have made up the process id that it gave at login. */
  get isDirect(): boolean {
    return this.backend?.pid === String((this.owner.client as { processID?: number }).processID);
  }

  beginTurn(): void {
    this.turn = { readBefore: this.socket.bytesRead };
  }

  endTurn(): void {
    this.feed?.voucher?.abort();
    this.turn = this.feed = undefined;
  }

  /** Passes on the rows of a COPY into the server, which is not to blame for the time that they take to come. */
  async *feeding(data: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    const feed = { starved: true, progress: new CopyProgress() };
    this.feed = feed;
    try {
      for await (const chunk of data) {
        feed.starved = false;
        yield chunk;
        feed.starved = true;
      }
    } finally {
      feed.starved = false;
    }
  }

  stop(): void {
    this.watch.stop();
    this.endTurn();
  }

  private awaitsServer(): boolean {
    const answered = (this.owner.client as { readyForQuery?: boolean }).readyForQuery === true;
    return !answered && !this.feed?.starved && this.socket.readableLength === 0;
  }

  private showLife(quiet: boolean): void {
    if (!this.turn) {
      if (quiet && !this.awaitsServer()) this.owner.ping();
    } else if (this.feed) {
      if (quiet && this.feed.starved) this.vouch(this.feed);
    } else if (!this.turn.flushed && this.socket.bytesRead > this.turn.readBefore) {
      // The server counts as idle once its last row is in the buffers. A Flush, which has no answer, stops that clock.
      this.owner.client.connection.flush();
      this.turn.flushed = true;
    }
  }

  private vouch(feed: { voucher?: AbortController }): void {
    const { backend } = this;
    if (feed.voucher || !backend) return;
    const voucher = (feed.voucher = new AbortController());
    const retire = (): void => {
      voucher.abort();
      feed.voucher = undefined;
    };
    this.owner
      .openAside(voucher.signal)
      .then((aside) => vouchFor(aside, backend.pid))
      .catch(retire);
  }

  private async ask(signal: AbortSignal): Promise<Verdict> {
    const { backend } = this;
    if (!backend) throw new Error('The session has not said who it is.');
    let aside: Connection | undefined;
    try {
      // A pooler may have no session to spare for the question, or be running the statement in another than `backend`.
      if (!this.isDirect) return await this.owner.knock(signal).then(() => 'working' as const);
      aside = await this.owner.openAside(signal);
      const { verdict, blocked } = await examine(aside, backend);
      if (blocked) await this.blockers.endOverdue(aside, backend.pid);
      return verdict === 'stuck' && (await this.feed?.progress.advanced(aside, backend.pid)) ? 'working' : verdict;
    } catch (error) {
      // A server that refuses, as when it has no connection to spare, is alive all the same.
      if (error instanceof DatabaseFailure && error.cause instanceof DatabaseError) return 'working';
      throw error;
    } finally {
      void aside?.close();
    }
  }
}
