import type { Socket } from 'node:net';
import { DatabaseError, type Client } from 'pg';
import { DatabaseFailure } from '../../common/database-failure';
import { PeerWatch, type Verdict } from '../../common/peer-watch';
import type { Connection } from '../common/connection';
import { examine, type Backend } from './backend';
import { CopyProgress } from './copy-progress';
import { SilentBlockers, sendHeartbeatFor } from './dead-clients';
import { isReadyForQuery, processIdOf, protocolOf, socketOf } from './pg-internals';

export interface Owner {
  client: Client;
  /** Sends an empty statement. */
  ping(): void;
  /** A second connection to the same server. */
  openAside(signal: AbortSignal): Promise<Connection>;
  /** Logs in a second time, and leaves without a statement. */
  tryLogin(signal: AbortSignal): Promise<void>;
  giveUp(error: Error): void;
}

/** One connection's signs of life, both ways: it watches for the server's, and gives the client's. */
export class ConnectionHeartbeat {
  /** Known once the session is set up. */
  backend: Backend | undefined;
  private readonly socket: Socket;
  private readonly watch: PeerWatch;
  private readonly blockers = new SilentBlockers();
  /** The statement under way. */
  private turn: { readBefore: number; flushed?: boolean } | undefined;
  /** The COPY into the server that is under way. */
  private feed: { starved: boolean; progress: CopyProgress; sender?: AbortController } | undefined;

  constructor(
    private readonly owner: Owner,
    timeoutMs: number,
  ) {
    this.socket = socketOf(owner.client);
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
    return this.backend?.pid === String(processIdOf(this.owner.client));
  }

  beginTurn(): void {
    this.turn = { readBefore: this.socket.bytesRead };
  }

  endTurn(): void {
    this.feed?.sender?.abort();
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
    return !isReadyForQuery(this.owner.client) && !this.feed?.starved && this.socket.readableLength === 0;
  }

  private showLife(quiet: boolean): void {
    if (!this.turn) {
      if (quiet && !this.awaitsServer()) this.owner.ping();
    } else if (this.feed) {
      if (quiet && this.feed.starved) this.sendHeartbeat(this.feed);
    } else if (!this.turn.flushed && this.socket.bytesRead > this.turn.readBefore) {
      // The server counts as idle once its last row is in the buffers. A Flush, which has no answer, stops that clock.
      protocolOf(this.owner.client).flush();
      this.turn.flushed = true;
    }
  }

  private sendHeartbeat(feed: { sender?: AbortController }): void {
    const { backend } = this;
    if (feed.sender || !backend) return;
    const sender = (feed.sender = new AbortController());
    const retire = (): void => {
      sender.abort();
      feed.sender = undefined;
    };
    this.owner
      .openAside(sender.signal)
      .then((aside) => sendHeartbeatFor(aside, backend.pid))
      .catch(retire);
  }

  private async ask(signal: AbortSignal): Promise<Verdict> {
    const { backend } = this;
    if (!backend) throw new Error('The session has not said who it is.');
    let aside: Connection | undefined;
    try {
      // A pooler may have no session to spare for the question, or be running the statement in another than `backend`.
      if (!this.isDirect) return await this.owner.tryLogin(signal).then(() => 'working' as const);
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
