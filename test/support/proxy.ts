import { EventEmitter } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

export type Direction = 'toServer' | 'toClient';

/** A point in the traffic, over all connections and counted from when it is set. */
export type Point = (
  | { afterBytes: number }
  | {
      /** A pattern is matched against the bytes read as Latin-1. */
      seeing: string | Buffer | RegExp;
      /** How many packets with a match go by first. */
      skip?: number;
      /** The packet with the match still arrives, so that it is the answer that is lost. */
      delivered?: boolean;
      /** So many of its last bytes do not. */
      less?: number;
    }
) & {
  direction?: Direction;
  /** Only these connections count. */
  on?: (link: Link) => boolean;
};

/** How far back a match may begin in the packet before. */
const OVERLAP = 256;

/** Given each packet in turn; at the point, returns how many of its bytes pass first. */
type Finder = (packet: Buffer, earlier: Buffer) => number | undefined;

interface Trap {
  direction?: Direction;
  on?: (link: Link) => boolean;
  find: Finder;
  spring(link: Link): void;
}

function finderOf(point: Point): Finder {
  if ('afterBytes' in point) {
    let left = point.afterBytes;
    return (packet) => {
      if (packet.length >= left) return left;
      left -= packet.length;
      return undefined;
    };
  }
  const { seeing, delivered, less = 0 } = point;
  const holds = (bytes: Buffer) =>
    seeing instanceof RegExp ? bytes.toString('latin1').search(seeing) >= 0 : bytes.includes(seeing);
  let skip = point.skip ?? 0;
  return (packet, earlier) => {
    const found = holds(packet) || (!holds(earlier) && holds(Buffer.concat([earlier, packet])));
    if (!found || skip-- > 0) return undefined;
    return delivered ? packet.length - less : 0;
  };
}

/** One direction of a connection. */
class Lane {
  /** `null` is the sender's close, which a stall holds back as it does bytes. */
  private readonly waiting: (Buffer | null)[] = [];
  private earlier: Buffer = Buffer.alloc(0);

  constructor(
    private readonly link: Link,
    private readonly from: Socket,
    private readonly to: Socket,
    private readonly inspect: (packet: Buffer, earlier: Buffer) => { passes: number; trap?: Trap },
  ) {
    const arrive = (packet: Buffer | null) => {
      this.waiting.push(packet);
      this.flow();
    };
    from.on('data', arrive);
    for (const event of ['end', 'error']) from.on(event, () => arrive(null));
    for (const event of ['drain', 'close']) to.on(event, () => this.flow());
  }

  flow(): void {
    while (this.link.state === 'open') {
      const packet = this.waiting.shift();
      if (packet === undefined) break;
      if (packet === null) this.to.end();
      else if (this.to.destroyed) this.from.destroy();
      else this.pass(packet);
    }
    if (this.link.state === 'stalled' || this.to.writableNeedDrain) this.from.pause();
    else this.from.resume();
  }

  private pass(packet: Buffer): void {
    const { passes, trap } = this.inspect(packet, this.earlier);
    const sent = packet.subarray(0, passes);
    if (passes < packet.length) this.waiting.unshift(packet.subarray(passes));
    this.earlier = Buffer.concat([this.earlier, sent.subarray(-OVERLAP)]).subarray(-OVERLAP);
    this.to.write(sent);
    trap?.spring(this.link);
  }
}

/** One connection through the proxy. */
export class Link {
  state: 'open' | 'stalled' | 'cut' = 'open';
  private readonly lanes: Lane[];

  constructor(
    private readonly client: Socket,
    private readonly server: Socket,
    inspect: (direction: Direction, packet: Buffer, earlier: Buffer) => { passes: number; trap?: Trap },
  ) {
    this.lanes = [
      new Lane(this, client, server, (packet, earlier) => inspect('toServer', packet, earlier)),
      new Lane(this, server, client, (packet, earlier) => inspect('toClient', packet, earlier)),
    ];
  }

  /** The port that the server sees as its client's: `client_port` in `pg_stat_activity`. */
  get clientPort(): number | undefined {
    return this.server.localPort;
  }

  /** Passes nothing either way, not even a close, as when a cable is pulled. */
  stall(): void {
    if (this.state === 'open') this.state = 'stalled';
  }

  /** Delivers what a stall held back, and goes on. */
  resume(): void {
    if (this.state !== 'stalled') return;
    this.state = 'open';
    for (const lane of this.lanes) lane.flow();
  }

  /** Closes both ends. What has passed still arrives. */
  cut(): void {
    this.state = 'cut';
    for (const socket of [this.client, this.server]) socket.destroySoon();
  }

  destroy(): void {
    this.state = 'cut';
    for (const socket of [this.client, this.server]) socket.destroy();
  }
}

/** A TCP proxy from one loopback port to another, whose connections can be made to fail. */
export class TcpProxy extends EventEmitter<{ packet: [packet: Buffer, direction: Direction, link: Link] }> {
  /** The connections of which an end is still open. */
  readonly links = new Set<Link>();
  /** How many connections were ever made to it. */
  accepted = 0;
  private newcomers: 'pass' | 'stall' | 'refuse' = 'pass';
  private readonly traps = new Set<Trap>();
  private readonly listener = createServer({ allowHalfOpen: true, noDelay: true }, (client) => this.accept(client));

  constructor(private readonly serverPort: number) {
    super();
  }

  get port(): number {
    return (this.listener.address() as AddressInfo).port;
  }

  /** A URL of the server, changed to lead through the proxy. */
  route(url: string): string {
    return url.replace(`127.0.0.1:${this.serverPort}`, `127.0.0.1:${this.port}`);
  }

  listen(): Promise<void> {
    return new Promise((resolve) => this.listener.listen(0, '127.0.0.1', resolve));
  }

  /** Stalls every connection, and new ones until `resume`. */
  stall(): void {
    this.newcomers = 'stall';
    for (const link of this.links) link.stall();
  }

  /** Closes every connection. New ones are not affected. */
  cut(): void {
    for (const link of this.links) link.cut();
  }

  /** Resets new connections until `resume`. */
  refuse(): void {
    this.newcomers = 'refuse';
  }

  resume(): void {
    this.newcomers = 'pass';
    for (const link of this.links) link.resume();
  }

  /** Calls `act` once, at the point and before another byte passes. Resolves after that, with the connection. */
  at(point: Point, act: (link: Link) => void): Promise<Link> {
    return new Promise((resolve) => {
      const spring = (link: Link) => {
        act(link);
        resolve(link);
      };
      this.traps.add({ direction: point.direction, on: point.on, find: finderOf(point), spring });
    });
  }

  /** Forgets the points that have not been reached. */
  disarm(): void {
    this.traps.clear();
  }

  async close(): Promise<void> {
    for (const link of this.links) link.destroy();
    await new Promise((resolve) => this.listener.close(resolve));
  }

  private accept(client: Socket): void {
    this.accepted++;
    if (this.newcomers === 'refuse') {
      client.resetAndDestroy();
      return;
    }
    const server = connect({ host: '127.0.0.1', port: this.serverPort, allowHalfOpen: true, noDelay: true });
    const link: Link = new Link(client, server, (direction, packet, earlier) => {
      const verdict = this.inspect(link, direction, packet, earlier);
      if (verdict.passes > 0) this.emit('packet', packet.subarray(0, verdict.passes), direction, link);
      return verdict;
    });
    if (this.newcomers === 'stall') link.stall();
    this.links.add(link);
    for (const socket of [client, server]) {
      socket.on('close', () => {
        if (client.destroyed && server.destroyed) this.links.delete(link);
      });
    }
  }

  private inspect(link: Link, direction: Direction, packet: Buffer, earlier: Buffer): { passes: number; trap?: Trap } {
    for (const trap of this.traps) {
      if (trap.on?.(link) === false) continue;
      const passes = (trap.direction ?? direction) === direction ? trap.find(packet, earlier) : undefined;
      if (passes === undefined) continue;
      this.traps.delete(trap);
      return { passes, trap };
    }
    return { passes: packet.length };
  }
}

export async function startProxy(serverPort: number): Promise<TcpProxy> {
  const proxy = new TcpProxy(serverPort);
  await proxy.listen();
  return proxy;
}
