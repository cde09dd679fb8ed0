/** Reaches a server as libpq does: each host in turn, each with and without TLS as `sslmode` says. */
import { DatabaseError, type Client, type ClientConfig } from 'pg';
import { Failure, messageOf } from '../../../protocol/failure';
import { DatabaseFailure } from '../../common/database-failure';
import { connectTimeoutMs } from '../../common/peer-timeout';
import { cancelledFailure, connectFailure, connectTimedOut } from '../../common/connection-failures';
import { addressesOf, isSocket, socketPath, type Address, type Keywords } from './addresses';
import type { BackendKey } from './cancel';
import type { PostgresEndpoint } from './endpoint';
import { guardLogin } from './login';
import { passwordFor } from './password';
import { isolatedClient, protocolOf, socketOf } from './pg-internals';
import { refusePeerCheck, requireClientCertificate, requireSessionAttributes } from './requirements';
import { encryptionsFor, type Encryption } from './tls';

export interface Line {
  client: Client;
  address: Address;
  key?: BackendKey;
}

const KEEP_ALIVE_SECONDS = 30;
const NO_TLS = 'The server does not support SSL connections';

/** With `only`, no other of the endpoint's hosts is tried. */
export async function connect(endpoint: PostgresEndpoint, signal?: AbortSignal, only?: Address): Promise<Line> {
  const failures: DatabaseFailure[] = [];
  for (const [address, keywords] of candidates(endpoint, only)) {
    const errors: unknown[] = [];
    const line = await dialAddress({ ...endpoint, keywords }, address, errors, signal);
    if (line) return line;
    if (signal?.aborted) throw cancelledFailure(endpoint.name);
    const telling = errors.length > 1 ? errors.filter((error) => messageOf(error) !== NO_TLS) : errors;
    failures.push(...telling.map((error) => connectFailure(endpoint.name, placeOf(address), error)));
    // As in libpq, a refused login is not offered to the other hosts.
    const error = telling.at(-1);
    if (error instanceof DatabaseError && error.code !== '57P03') break;
  }
  const last = failures.at(-1);
  throw new DatabaseFailure([...new Set(failures.map(messageOf))].join('\n'), last?.code, {
    cause: last?.cause,
    breakdown: 'unreached',
  });
}

/** For `prefer-standby` the hosts are gone through twice. */
function candidates({ name, keywords }: PostgresEndpoint, only?: Address): [Address, Keywords][] {
  const addresses = only ? [only] : listedAddresses(name, keywords);
  const twice = keywords.target_session_attrs === 'prefer-standby' && addresses.length > 1;
  const rounds = twice ? [{ ...keywords, target_session_attrs: 'standby' }, keywords] : [keywords];
  return rounds.flatMap((round) => addresses.map((address): [Address, Keywords] => [address, round]));
}

function listedAddresses(name: string, keywords: Keywords): Address[] {
  try {
    return addressesOf(keywords);
  } catch (error) {
    throw new Failure(`Connection "${name}" is not valid. ${messageOf(error)}`);
  }
}

function placeOf(address: Address): string {
  const { host, port, user } = address;
  return `${isSocket(address) ? socketPath(host, port) : `${host}:${port}`} as "${user}"`;
}

/** Adds to `errors` why each way failed: the reason that TLS did is often the one to act on. */
async function dialAddress(
  endpoint: PostgresEndpoint,
  address: Address,
  errors: unknown[],
  signal?: AbortSignal,
): Promise<Line | undefined> {
  try {
    refusePeerCheck(endpoint.keywords, address);
    for (const ssl of encryptionsFor(endpoint.keywords, address)) {
      try {
        return await attempt(endpoint, address, ssl, signal);
      } catch (error) {
        if (!mayDependOnEncryption(error)) throw error;
        errors.push(error);
      }
    }
  } catch (error) {
    errors.push(error);
  }
  return undefined;
}

function mayDependOnEncryption(error: unknown): boolean {
  if (error instanceof DatabaseError) return error.code === '28000';
  return !(error instanceof Failure) && /SSL|TLS|certificate|CRL/i.test(messageOf(error));
}

async function attempt(
  endpoint: PostgresEndpoint,
  address: Address,
  ssl: Encryption,
  signal?: AbortSignal,
): Promise<Line> {
  signal?.throwIfAborted();
  const { keywords } = endpoint;
  const client = isolatedClient({
    ...configOf(keywords, address),
    ssl,
    sslnegotiation: ssl && keywords.sslnegotiation === 'direct' ? 'direct' : 'postgres',
    password: () => passwordFor(keywords, address),
  });
  const line: Line = { client, address };
  guardLogin(client, keywords, ssl !== false);
  protocolOf(client).once('backendKeyData', (key: BackendKey) => (line.key = key));
  // Without a listener an error would end the process; here it also reaches the call that is waiting.
  client.on('error', () => socketOf(client).destroy());

  const stop = (): void => void socketOf(client).destroy();
  const limit = connectTimeoutMs(endpoint, keywords.connect_timeout);
  const timer = limit > 0 ? setTimeout(() => socketOf(client).destroy(connectTimedOut()), limit) : undefined;
  signal?.addEventListener('abort', stop);
  try {
    await client.connect();
    await requireClientCertificate(client, keywords);
    await requireSessionAttributes(client, keywords);
    return line;
  } catch (error) {
    stop();
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
  }
}

function configOf(keywords: Keywords, { via: host, port, user, database }: Address): ClientConfig {
  return {
    host,
    port,
    user,
    database,
    options: keywords.options,
    application_name: keywords.application_name || keywords.fallback_application_name || 'tidemark',
    keepAlive: keywords.keepalives !== '0',
    keepAliveInitialDelayMillis: (Number(keywords.keepalives_idle) || KEEP_ALIVE_SECONDS) * 1000,
    enableChannelBinding: keywords.channel_binding !== 'disable',
    types: { getTypeParser: () => (text: string) => text },
  };
}
