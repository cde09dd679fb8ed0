/**
 * Tells a dead peer from a slow statement. Silence says nothing by itself, and TCP's keep-alive is answered by any
 * proxy on the way, so the server is asked over a second connection what the silent session is doing.
 */
import type { Socket } from 'node:net';

/** `stuck`: the session is gone, or it waits for this side, which waits for it. */
export type Verdict = 'working' | 'stuck';

export interface Watched {
  socket: Socket;
  /** This side can do nothing until the server does something. */
  awaitsServer(): boolean;
  /** Rejects where no server answers. */
  ask(signal: AbortSignal): Promise<Verdict>;
  /** Is called four times in each time-out. `quiet` says that no byte has moved since the last call. */
  tick?(quiet: boolean): void;
  giveUp(error: Error): void;
}

const TICKS = 4;
const TICKS_BEFORE_ASKING = 2;
/** One is not enough: the answer may have been on its way. */
const STUCK_VERDICTS = 2;

export class PeerWatch {
  private readonly timer: NodeJS.Timeout;
  private traffic = '';
  /** Ticks are counted and not seconds, so that a pause of this process is not held against the server. */
  private silence = { ticks: 0, stuck: 0 };
  private asking: AbortController | undefined;

  constructor(
    private readonly watched: Watched,
    private readonly timeoutMs: number,
  ) {
    this.timer = setInterval(() => this.tick(), timeoutMs / TICKS).unref();
  }

  stop(): void {
    clearInterval(this.timer);
    this.forget();
  }

  private tick(): void {
    const traffic = trafficOf(this.watched.socket);
    const quiet = traffic === this.traffic;
    if (!quiet || !this.watched.awaitsServer()) this.forget();
    else if (++this.silence.ticks >= TICKS_BEFORE_ASKING + TICKS || this.silence.stuck >= STUCK_VERDICTS) {
      const message = `the server gave no sign of life for ${this.timeoutMs / 1000} s`;
      this.stop();
      return this.watched.giveUp(Object.assign(new Error(message), { code: 'ETIMEDOUT' }));
    } else if (this.silence.ticks >= TICKS_BEFORE_ASKING && !this.asking) void this.ask();
    this.watched.tick?.(quiet);
    // What the tick itself sent is no sign of the server's life.
    this.traffic = trafficOf(this.watched.socket);
  }

  private async ask(): Promise<void> {
    const asking = (this.asking = new AbortController());
    const verdict = await this.watched.ask(asking.signal).catch(() => undefined);
    if (asking.signal.aborted) return;
    this.asking = undefined;
    if (verdict === 'working') this.forget();
    else if (verdict === 'stuck') this.silence.stuck++;
  }

  private forget(): void {
    this.silence = { ticks: 0, stuck: 0 };
    this.asking?.abort();
    this.asking = undefined;
  }
}

/** Only the handle's queue shows that one large write is getting through. */
function trafficOf(socket: Socket): string {
  const { _handle: handle } = socket as { _handle?: { writeQueueSize?: number } | null };
  return [socket.bytesRead, socket.bytesWritten, handle?.writeQueueSize].join();
}
