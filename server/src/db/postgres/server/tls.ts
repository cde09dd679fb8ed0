/** libpq's `sslmode`, which pg reads differently: there, `prefer` and `require` mean `verify-full`. */
import { isIP } from 'node:net';
import { checkServerIdentity, type ConnectionOptions, type PeerCertificate } from 'node:tls';
import { Failure } from '../../../protocol/failure';
import { TLS_VERSIONS, tlsVersion } from '../../common/libpq-keywords';
import { isSocket, type Address, type Keywords } from './addresses';
import { clientCertificate, revocationLists, rootCertificates } from './certificates';

export type Encryption = ConnectionOptions | false;

/** The ways to try, in order. */
export function encryptionsFor(keywords: Keywords, address: Address): Encryption[] {
  if (isSocket(address)) return [false];
  const mode = keywords.sslmode || (keywords.sslrootcert === 'system' ? 'verify-full' : 'prefer');
  if (keywords.sslnegotiation === 'direct' && ['disable', 'allow', 'prefer'].includes(mode)) {
    throw new Failure('`sslnegotiation=direct` needs `sslmode=require`, `verify-ca` or `verify-full`.');
  }
  if (mode === 'disable') return [false];
  const tls = {
    ...verification(keywords, mode, address.host),
    ...clientCertificate(keywords),
    ...versions(keywords),
    // pg would name no server where `hostaddr` says where to connect.
    servername: isIP(address.host) ? undefined : address.host,
  };
  if (mode === 'allow') return [false, tls];
  return mode === 'prefer' ? [tls, false] : [tls];
}

/** Wherever a root certificate is found it is used, in any mode. */
function verification(keywords: Keywords, mode: string, host: string): ConnectionOptions {
  const checkName: ConnectionOptions['checkServerIdentity'] = (_, certificate) =>
    mode === 'verify-full' && !isNamedAfter(host, certificate) ? checkServerIdentity(host, certificate) : undefined;
  if (keywords.sslrootcert === 'system') {
    if (mode !== 'verify-full') throw new Failure('`sslrootcert=system` needs `sslmode=verify-full`.');
    return { rejectUnauthorized: true, checkServerIdentity: checkName };
  }
  const { file, ca } = rootCertificates(keywords);
  if (ca) return { rejectUnauthorized: true, ca, crl: revocationLists(keywords), checkServerIdentity: checkName };
  if (!mode.startsWith('verify')) return { rejectUnauthorized: false };
  throw new Failure(
    `\`sslmode=${mode}\` needs a root certificate, and ${file} does not exist. ` +
      'Set `sslrootcert` to its file, or to `system` for the public authorities.',
  );
}

/** Unlike Node, libpq finds a numeric address in the common name of a certificate that lists no addresses. */
function isNamedAfter(host: string, { subject, subjectaltname = '' }: Partial<PeerCertificate>): boolean {
  return isIP(host) !== 0 && !subjectaltname.includes('IP Address:') && subject?.CN === host;
}

function versions(keywords: Keywords): ConnectionOptions {
  const minVersion = tlsVersion(keywords.ssl_min_protocol_version) ?? 'TLSv1.2';
  const maxVersion = tlsVersion(keywords.ssl_max_protocol_version) ?? 'TLSv1.3';
  if (TLS_VERSIONS.indexOf(minVersion) <= TLS_VERSIONS.indexOf(maxVersion)) return { minVersion, maxVersion };
  throw new Failure(`\`ssl_max_protocol_version\` is below the least version, ${minVersion}. Raise it.`);
}
