import { existsSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import { Failure } from '../../../protocol/failure';

export type Keywords = Record<string, string>;

/** One of the servers that a connection lists, with libpq's defaults filled in. */
export interface Address {
  /** A name, a numeric address, or the folder of a socket. */
  host: string;
  /** Where to connect: `hostaddr` if it is given, else the host. */
  via: string;
  port: number;
  user: string;
  database: string;
}

export const SOCKET_FOLDERS = ['/var/run/postgresql', '/tmp'];

export function addressesOf(keywords: Keywords): Address[] {
  const listOf = (keyword: string): string[] => (keywords[keyword] ?? '').split(',');
  const [hosts, numeric, ports] = [listOf('host'), listOf('hostaddr'), listOf('port')];
  const count = Math.max(hosts.length, numeric.length);
  if (ports.length > 1 && ports.length !== count) throw new Failure('Give one port, or one for each host.');
  const user = keywords.user || userInfo().username;
  const addresses = Array.from({ length: count }, (_, index) => {
    const port = portOf(ports[ports.length > 1 ? index : 0]);
    const host = hosts[index] || numeric[index] || defaultHost(port);
    return { host, via: numeric[index] || host, port, user, database: keywords.dbname || user };
  });
  return keywords.load_balance_hosts === 'random' ? shuffled(addresses) : addresses;
}

function shuffled(addresses: Address[]): Address[] {
  const drawn = addresses.map((address) => ({ address, lot: Math.random() }));
  return drawn.sort((a, b) => a.lot - b.lot).map(({ address }) => address);
}

function portOf(text: string | undefined): number {
  const port = Number(text || 5432);
  if (Number.isInteger(port) && port > 0 && port < 65536) return port;
  throw new Failure('Its port must be a number from 1 to 65535.');
}

function defaultHost(port: number): string {
  return SOCKET_FOLDERS.find((folder) => existsSync(socketPath(folder, port))) ?? 'localhost';
}

export function isSocket(address: Address): boolean {
  return address.via.startsWith('/');
}

export function socketPath(folder: string, port: number): string {
  return `${folder}/.s.PGSQL.${port}`;
}

/** Where libpq looks for one of the user's files when no keyword names it. */
export function userFile(unixPath: string, windowsName: string): string {
  const windows = process.platform === 'win32';
  return windows ? join(process.env.APPDATA ?? homedir(), 'postgresql', windowsName) : join(homedir(), unixPath);
}
