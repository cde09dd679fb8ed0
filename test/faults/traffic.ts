import type { Direction, Link, TcpProxy } from '../support/proxy';

export const COMMIT = /(?<!_)commit\s*[;\0]/i;
const COPY = /\b(from stdin|to stdout)\b/i;
/** PostgreSQL's ReadyForQuery message, whose last byte tells whether a transaction is open. */
const READY = 'Z\0\0\0\x05';

/** Only PostgreSQL's protocol is followed. */
export type Phase =
  'not PostgreSQL' | 'connecting' | 'outside a transaction' | 'in a transaction' | 'in COPY' | 'in COMMIT';

/** How much one run sends through a proxy, and so where a fault can fall. */
export interface Volume {
  request: number;
  commit: number;
  byte: number;
}

/** Follows what passes through a proxy. */
export class Traffic {
  private volume: Volume = { request: 0, commit: 0, byte: 0 };
  private readonly phases = new WeakMap<Link, Phase>();

  constructor(
    proxy: TcpProxy,
    private readonly isPostgres: boolean,
  ) {
    proxy.on('packet', (packet, direction, link) => this.note(packet.toString('latin1'), direction, link));
  }

  /** The volume since the last call. */
  take(): Volume {
    const { volume } = this;
    this.volume = { request: 0, commit: 0, byte: 0 };
    return volume;
  }

  phaseOf(link: Link): Phase {
    return this.isPostgres ? (this.phases.get(link) ?? 'connecting') : 'not PostgreSQL';
  }

  private note(text: string, direction: Direction, link: Link): void {
    this.volume.byte += text.length;
    if (direction === 'toClient') {
      if (text.slice(-6, -1) !== READY) return;
      this.phases.set(link, text.endsWith('I') ? 'outside a transaction' : 'in a transaction');
      return;
    }
    this.volume.request++;
    if (COPY.test(text)) this.phases.set(link, 'in COPY');
    if (!COMMIT.test(text)) return;
    this.volume.commit++;
    this.phases.set(link, 'in COMMIT');
  }
}
