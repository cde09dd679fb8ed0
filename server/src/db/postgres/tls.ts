/** libpq's `sslmode`, which pg reads differently: there, `prefer` and `require` mean `verify-full`. */
import { existsSync, readFileSync } from 'node:fs';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import { Failure } from '../../protocol/failure';
import { isSocket, userFile, type Address, type Keywords } from './addresses';

export type Encryption = ConnectionOptions | false;

const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];

/** The ways to try, in order. */
export function encryptionsFor(keywords: Keywords, address: Address): Encryption[] {
  const mode = keywords.sslmode || (keywords.sslrootcert === 'system' ? 'verify-full' : 'prefer');
  if (!MODES.includes(mode)) throw new Failure(`its \`sslmode\` must be one of ${MODES.join(', ')}.`);
  if (mode === 'disable' || isSocket(address)) return [false];
  const tls = { ...verification(keywords, mode, address.host), ...clientCertificate(keywords) };
  if (mode === 'allow') return [false, tls];
  return mode === 'prefer' ? [tls, false] : [tls];
}

/** Wherever a root certificate is found it is used, in any mode. */
function verification(keywords: Keywords, mode: string, host: string): ConnectionOptions {
  const checkName: ConnectionOptions['checkServerIdentity'] = (_, certificate) =>
    mode === 'verify-full' ? checkServerIdentity(host, certificate) : undefined;
  if (keywords.sslrootcert === 'system') {
    if (mode !== 'verify-full') throw new Failure('`sslrootcert=system` needs `sslmode=verify-full`.');
    return { rejectUnauthorized: true, checkServerIdentity: checkName };
  }
  const root = pathOf(keywords.sslrootcert, 'root.crt');
  const ca = contentOf(root);
  if (ca) {
    const crl = contentOf(pathOf(keywords.sslcrl, 'root.crl'));
    return { rejectUnauthorized: true, ca, crl, checkServerIdentity: checkName };
  }
  if (!mode.startsWith('verify')) return { rejectUnauthorized: false };
  throw new Failure(
    `\`sslmode=${mode}\` needs a root certificate, and ${root} does not exist. ` +
      'Set `sslrootcert` to its file, or to `system` for the public authorities.',
  );
}

function clientCertificate(keywords: Keywords): ConnectionOptions {
  const cert = contentOf(pathOf(keywords.sslcert, 'postgresql.crt'));
  if (!cert) return {};
  const keyFile = pathOf(keywords.sslkey, 'postgresql.key');
  const key = contentOf(keyFile);
  if (!key) throw new Failure(`the client certificate's key, ${keyFile}, does not exist. Set \`sslkey\` to its file.`);
  return { cert, key, passphrase: keywords.sslpassword };
}

function pathOf(given: string | undefined, name: string): string {
  return given || userFile(`.postgresql/${name}`, name);
}

function contentOf(file: string): Buffer | undefined {
  return existsSync(file) ? readFileSync(file) : undefined;
}
