/** What may stand between Tidemark and a healthy server: a pooler, or a tunnel with a buffer. */
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import type { Project } from '../../support/project';

/** Passes one connection's bytes on. */
type Relay = (client: Socket, server: Socket) => void;

const listeners: Server[] = [];
const sockets: Socket[] = [];

/** Leads one of the project's connections through `relay`, and makes the time-out as short as it can be. */
export async function throughRelay(project: Project, variable: string, relay: Relay): Promise<void> {
  const url = project.env[variable] ?? '';
  const { port } = new URL(url);
  const listener = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: '127.0.0.1', port: Number(port), noDelay: true });
    sockets.push(client, server);
    client.on('error', () => undefined).on('close', () => server.destroySoon());
    server.on('error', () => undefined).on('close', () => client.destroySoon());
    relay(client, server);
  });
  listeners.push(listener);
  await new Promise<void>((resolve) => listener.listen(0, '127.0.0.1', resolve));
  const route = url.replace(`:${port}/`, `:${(listener.address() as AddressInfo).port}/`);
  project.env[variable] = withoutTls(route);
  project.env.TIDEMARK_PEER_TIMEOUT = '1s';
}

export function withoutTls(url: string): string {
  return `${url}${url.includes('?') ? '&' : '?'}sslmode=disable`;
}

/** For `afterEach`. */
export async function closeRelays(): Promise<void> {
  for (const socket of sockets.splice(0)) socket.destroy();
  await Promise.all(listeners.splice(0).map((listener) => new Promise((resolve) => listener.close(resolve))));
}

function queryMessage(sql: string): Buffer {
  const message = Buffer.from(`Q....${sql}\0`);
  message.writeInt32BE(message.length - 1, 1);
  return message;
}

/**
 * Behaves as PgBouncer does. It makes up the process id, lends a session in which an earlier client has run `leftOver`,
 * and while `isFull` it lets a client log in but keeps its statements waiting.
 */
export function postgresPooler({ leftOver = '', isFull = (): boolean => false }): Relay {
  return (client, server) => {
    let waiting = Buffer.alloc(0);
    let loggedIn = false;
    const logIn = (chunk: Buffer): void => {
      waiting = Buffer.concat([waiting, chunk]);
      while (waiting.length >= 5 && waiting.length > waiting.readInt32BE(1)) {
        const message = waiting.subarray(0, waiting.readInt32BE(1) + 1);
        const type = message.toString('latin1', 0, 1);
        waiting = waiting.subarray(message.length);
        if (type === 'K') message.writeInt32BE(1, 5);
        if (type !== 'Z') {
          if (!loggedIn) client.write(message);
        } else if (!loggedIn) {
          loggedIn = true;
          server.write(queryMessage(leftOver));
        } else {
          if (isFull()) client.unpipe(server).resume();
          client.write(message);
          server.off('data', logIn).pipe(client);
        }
      }
    };
    client.pipe(server);
    server.on('data', logIn);
  };
}

/** The same for MySQL, whose greeting has the session's id after the version. */
export function mysqlPooler({ isFull }: { isFull: () => boolean }): Relay {
  return (client, server) => {
    const full = isFull();
    // A command is the first packet of an exchange, which no answer during the login is.
    client.on('data', (packet: Buffer) => (full && packet[3] === 0) || server.write(packet));
    server.once('data', (greeting: Buffer) => {
      greeting.writeInt32LE(2 ** 30, greeting.indexOf(0, 5) + 1);
      client.write(greeting);
      server.pipe(client);
    });
  };
}

/**
 * Takes the rows of a COPY at once, and passes them on slowly: one portion each time that another connection asks after
 * a session, so that the pace does not depend on the machine's.
 */
export function slowTunnel(portionBytes: number): Relay {
  let passPortion: (() => void) | undefined;
  return (client, server) => {
    let held: Buffer | undefined;
    server.pipe(client);
    client.on('data', (packet: Buffer) => {
      if (held) return void (held = Buffer.concat([held, packet]));
      if (packet.includes('pg_postmaster_start_time') && packet.includes('default_transaction_read_only'))
        passPortion?.();
      server.write(packet);
      if (!packet.includes('from stdin')) return;
      held = Buffer.alloc(0);
      passPortion = () => {
        if (!held) return;
        server.write(held.subarray(0, portionBytes));
        held = held.length > portionBytes ? held.subarray(portionBytes) : undefined;
      };
    });
  };
}
