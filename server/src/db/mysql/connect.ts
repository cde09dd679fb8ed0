/** Reaches a server, with or without TLS as `sslmode` says. */
import { connect as createSocket, type Socket } from 'node:net';
import { userInfo } from 'node:os';
import { createConnection, type Connection as Client } from 'mysql2';
import { Failure, messageOf } from '../../protocol/failure';
import { connectTimeoutMs } from '../common/peer-timeout';
import { cancelledFailure, connectTimedOut } from '../common/connection-failures';
import type { MysqlEndpoint } from './endpoint';
import { connectFailure } from './failures';
import { encryptionsFor, serverPublicKey, type Encryption } from './options';

export interface Line {
  client: Client;
  socket: Socket;
}

const DEFAULT_HOST = 'localhost';
const DEFAULT_PORT = 3306;
const KEEP_ALIVE_MS = 30_000;
const UTF8MB4 = 'UTF8MB4_GENERAL_CI';
/** A key fetched over the network could be anyone's. MySQL asks for the password at a first login, and if it is wrong. */
const NEEDS_KEY =
  'the password is wrong, or the server has to be sent it, which is not safe without TLS. Check the password; then ' +
  "use TLS, or set `server_public_key` to a copy of the server's public_key.pem.";
const UNKNOWN_METHOD = /authentication using (?:unknown plugin )?(\w+)/;

export async function connect(endpoint: MysqlEndpoint, signal?: AbortSignal): Promise<Line> {
  const { name, host = DEFAULT_HOST, port = DEFAULT_PORT, socket } = endpoint;
  const user = endpoint.user || userInfo().username;
  try {
    return await negotiate({ ...endpoint, user }, signal);
  } catch (error) {
    if (signal?.aborted) throw cancelledFailure(name);
    throw connectFailure(name, `${socket ?? `${host}:${port}`} as "${user}"`, error);
  }
}

async function negotiate(endpoint: MysqlEndpoint, signal?: AbortSignal): Promise<Line> {
  for (const encryption of encryptionsFor(endpoint)) {
    try {
      return await attempt(endpoint, encryption, signal);
    } catch (error) {
      const code = error instanceof Error && 'code' in error ? error.code : undefined;
      if (code === 'PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED') throw new Failure(NEEDS_KEY);
      const method = UNKNOWN_METHOD.exec(messageOf(error))?.[1];
      if (method) throw unknownMethod(method);
      if (code !== 'HANDSHAKE_NO_SSL_SUPPORT') throw error;
    }
  }
  throw new Failure('the server does not offer TLS. Turn it on there, or lower `sslmode`.');
}

function unknownMethod(method: string): Failure {
  return new Failure(
    `the login uses the method ${method.replace(/^client_/, '')}, which Tidemark lacks. Use a login with ` +
      'mysql_native_password, caching_sha2_password or sha256_password.',
  );
}

async function attempt(endpoint: MysqlEndpoint, ssl: Encryption, signal?: AbortSignal): Promise<Line> {
  signal?.throwIfAborted();
  const { host = DEFAULT_HOST, user, password, database } = endpoint;
  const connectTimeout = connectTimeoutMs(endpoint, endpoint.options.connect_timeout);
  const socket = openSocket(endpoint);
  const stop = (): void => void socket.destroy();
  signal?.addEventListener('abort', stop);
  // mysql2's own limit ends with the server's greeting, and not with the login.
  let timer: NodeJS.Timeout | undefined;
  try {
    const client = createConnection({
      stream: socket,
      host,
      // Over a socket file the server wants the password as it is.
      socketPath: endpoint.socket,
      serverPublicKey: serverPublicKey(endpoint),
      user,
      password,
      database,
      ssl,
      connectTimeout: 0,
      charset: UTF8MB4,
      flags: ['-LOCAL_FILES', '-IGNORE_SPACE'],
      connectAttributes: { program_name: 'tidemark' },
    });
    // The listener stays: without one, a later error would end the process.
    await new Promise((resolve, reject) => {
      client.on('error', reject).once('connect', resolve);
      if (connectTimeout > 0) timer = setTimeout(() => reject(connectTimedOut()), connectTimeout);
    });
    return { client, socket };
  } catch (error) {
    stop();
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
  }
}

function openSocket({ host = DEFAULT_HOST, port = DEFAULT_PORT, socket }: MysqlEndpoint): Socket {
  if (socket) return createSocket(socket);
  const opened = createSocket({ host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS });
  // mysql2 does not pass a numeric host on to TLS, which would then check the certificate against "localhost".
  return Object.assign(opened, { _host: host });
}
