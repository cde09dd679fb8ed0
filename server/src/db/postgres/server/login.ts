/** Holds a server's way of logging in to `require_auth` and `channel_binding`, which pg does not check. */
import type { Client } from 'pg';
import { Failure } from '../../../protocol/failure';
import { allowedLogins } from '../../common/libpq-keywords';
import type { Keywords } from './addresses';
import { protocolOf } from './pg-internals';

const UNBOUND = '`channel_binding=require` needs TLS and a SCRAM password, which the server did not offer.';
const UNSUPPORTED =
  'the server asks for a kind of login that Tidemark lacks, such as GSSAPI or SSPI. ' +
  'Have pg_hba.conf let this user in by password or certificate.';

/** Call it before `connect`: a refusal makes that reject, and no password is sent. */
export function guardLogin(client: Client, keywords: Keywords, encrypted: boolean): void {
  const connection = protocolOf(client);
  const allowed = allowedLogins(keywords.require_auth);
  let finished = 'none';
  let bound = false;

  const refuse = (reason: string): void => {
    connection.emit('error', new Failure(reason));
    connection.stream.destroy();
  };
  const check = (method: string): void => {
    if (keywords.channel_binding === 'require' && !(bound && method === 'scram-sha-256')) refuse(UNBOUND);
    else if (!allowed.includes(method)) {
      const asked = method === 'none' ? 'checked no password' : `asks for a login by ${method}`;
      refuse(`the server ${asked}, which \`require_auth\` does not allow. Change that, or the server's pg_hba.conf.`);
    }
  };

  connection.on('authenticationCleartextPassword', () => check((finished = 'password')));
  connection.on('authenticationMD5Password', () => check((finished = 'md5')));
  connection.on('authenticationSASL', ({ mechanisms }: { mechanisms: string[] }) => {
    if (!mechanisms.some((mechanism) => mechanism.startsWith('SCRAM-SHA-256'))) return refuse(UNSUPPORTED);
    bound = encrypted && mechanisms.includes('SCRAM-SHA-256-PLUS');
    check('scram-sha-256');
  });
  // Only in SCRAM's last message does the server prove that it knows the password.
  connection.on('authenticationSASLFinal', () => (finished = 'scram-sha-256'));
  connection.once('readyForQuery', () => check(finished));
  connection.once(encrypted ? 'sslconnect' : 'connect', () => catchFirstAnswer(client, () => refuse(UNSUPPORTED)));
}

/** pg's parser throws at a kind of login that it does not know, from a listener, where that would end the process. */
function catchFirstAnswer({ connection: { stream } }: Client, onThrow: () => void): void {
  for (const parse of stream.listeners('data') as ((bytes: Buffer) => void)[]) {
    stream.off('data', parse).once('data', (bytes: Buffer) => {
      try {
        stream.on('data', parse);
        parse(bytes);
      } catch {
        onThrow();
      }
    });
  }
}
