/** Reads the files that TLS needs, from where libpq looks for them. */
import { createPrivateKey, X509Certificate, type KeyObject } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, messageOf } from '../../../protocol/failure';
import { userFile, type Keywords } from './addresses';

const REVOCATION_LIST = /-----BEGIN X509 CRL-----[^-]+-----END X509 CRL-----/g;
const DER_TYPES = ['pkcs8', 'pkcs1', 'sec1'] as const;

export function rootCertificates(keywords: Keywords): { file: string; ca?: Buffer } {
  const file = pathOf(keywords.sslrootcert, 'root.crt');
  return { file, ca: contentOf(file) };
}

/** One by one, as Node reads only the first list of a text. */
export function revocationLists({ sslcrl, sslcrldir }: Keywords): string[] {
  const files = sslcrl || !sslcrldir ? [pathOf(sslcrl, 'root.crl')] : [];
  if (sslcrldir && existsSync(sslcrldir)) {
    files.push(...readdirSync(sslcrldir).flatMap((name) => (/\.r\d+$/.test(name) ? join(sslcrldir, name) : [])));
  }
  const lists = files.flatMap((file) => contentOf(file)?.toString().match(REVOCATION_LIST) ?? []);
  if (lists.length > 0 || !sslcrldir) return lists;
  throw new Failure(`\`sslcrldir\` names ${sslcrldir}, which has no revocation list. Run \`openssl rehash\` on it.`);
}

export function clientCertificate(keywords: Keywords): { cert?: Buffer; key?: string | Buffer } {
  const file = pathOf(keywords.sslcert, 'postgresql.crt');
  const cert = keywords.sslcertmode === 'disable' ? undefined : contentOf(file);
  if (!cert) return {};
  const keyFile = pathOf(keywords.sslkey, 'postgresql.key');
  const key = privateKey(keyFile, keywords.sslpassword);
  if (!certificateIn(file, cert).checkPrivateKey(key)) {
    throw new Failure(
      `${keyFile} is not the key of the certificate ${file}. Set \`sslcert\` and \`sslkey\` to a pair.`,
    );
  }
  return { cert, key: key.export({ type: 'pkcs8', format: 'pem' }) };
}

function certificateIn(file: string, content: Buffer): X509Certificate {
  try {
    if (content.includes('-----BEGIN')) return new X509Certificate(content);
  } catch {
    // OpenSSL's own message names neither the file nor a remedy.
  }
  throw new Failure(`${file} holds no certificate in PEM format. Set \`sslcert\` to a file that does.`);
}

/** In PEM or DER. Without any passphrase, OpenSSL could ask for one on the terminal. */
function privateKey(file: string, passphrase = ''): KeyObject {
  const key = contentOf(file);
  if (!key) throw new Failure(`the client certificate's key, ${file}, does not exist. Set \`sslkey\` to its file.`);
  for (const type of [undefined, ...DER_TYPES]) {
    try {
      return createPrivateKey({ key, passphrase, type, format: type ? 'der' : 'pem' });
    } catch {
      // It may be in the next format.
    }
  }
  throw new Failure(
    `${file} is no private key, or its passphrase is ${passphrase ? 'another' : 'missing'}. ` +
      'Check `sslkey`, and give a passphrase as sslpassword=${NAME}.',
  );
}

function pathOf(given: string | undefined, name: string): string {
  return given || userFile(`.postgresql/${name}`, name);
}

function contentOf(file: string): Buffer | undefined {
  try {
    return existsSync(file) ? readFileSync(file) : undefined;
  } catch (error) {
    throw new Failure(`${file} can't be read (${messageOf(error)}). Check its path and permissions.`);
  }
}
