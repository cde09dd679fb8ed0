/** The options in a connection's URL. They are named as PostgreSQL's are, where it has them. */
import { existsSync, readFileSync } from 'node:fs';
import type { SslOptions } from 'mysql2';
import { Failure } from '../../protocol/failure';
import type { MysqlEndpoint } from './endpoint';

/** Undefined for none. */
export type Encryption = SslOptions | undefined;

type Options = MysqlEndpoint['options'];

const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];

/** The ways to try, in order. The second is for a server that offers no TLS. */
export function encryptionsFor({ options, socket }: MysqlEndpoint): Encryption[] {
  const mode = options.sslmode || (options.sslrootcert === 'system' ? 'verify-full' : 'prefer');
  if (!MODES.includes(mode)) throw new Failure(`its \`sslmode\` must be one of ${MODES.join(', ')}.`);
  if (mode === 'disable' || socket) return [undefined];
  if (!options.sslcert !== !options.sslkey) throw new Failure('`sslcert` and `sslkey` go together. Set both.');
  const tls = { ...verification(options, mode), cert: fileOf(options, 'sslcert'), key: fileOf(options, 'sslkey') };
  return mode === 'allow' || mode === 'prefer' ? [tls, undefined] : [tls];
}

/** A root certificate that is given is used, in any mode. */
function verification(options: Options, mode: string): SslOptions {
  const verifyIdentity = mode === 'verify-full';
  if (options.sslrootcert === 'system') {
    if (!verifyIdentity) throw new Failure('`sslrootcert=system` needs `sslmode=verify-full`.');
    return { rejectUnauthorized: true, verifyIdentity };
  }
  const ca = fileOf(options, 'sslrootcert');
  if (ca) return { rejectUnauthorized: true, verifyIdentity, ca };
  if (!mode.startsWith('verify')) return { rejectUnauthorized: false };
  throw new Failure(
    `\`sslmode=${mode}\` needs a root certificate. Set \`sslrootcert\` to its file, or to \`system\` for the public authorities.`,
  );
}

/** What MySQL's own login methods encrypt the password with, where there is no TLS. */
export function serverPublicKey({ options }: MysqlEndpoint): Buffer | undefined {
  return fileOf(options, 'server_public_key');
}

function fileOf(options: Options, name: string): Buffer | undefined {
  const path = options[name];
  if (!path) return undefined;
  if (!existsSync(path)) throw new Failure(`${path} does not exist. Correct \`${name}\`.`);
  return readFileSync(path);
}
