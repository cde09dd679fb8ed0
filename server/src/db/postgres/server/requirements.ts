/** What libpq's keywords can demand of a server, and pg does not check. */
import type { Client } from 'pg';
import { Failure } from '../../../protocol/failure';
import { isSocket, type Address, type Keywords } from './addresses';

/** Node can't ask a socket who is at its other end. As in libpq, the keyword means nothing over TCP. */
export function refusePeerCheck(keywords: Keywords, address: Address): void {
  if (!keywords.requirepeer || !isSocket(address)) return;
  throw new Failure(
    "Tidemark can't check who runs the server, as `requirepeer` or PGREQUIREPEER demands. " +
      'Remove it; `require_auth=scram-sha-256` also makes a server prove itself.',
  );
}

export async function requireClientCertificate(client: Client, keywords: Keywords): Promise<void> {
  if (keywords.sslcertmode !== 'require') return;
  const shown = 'select from pg_catalog.pg_stat_ssl where pid = pg_catalog.pg_backend_pid() and client_dn is not null';
  if ((await client.query(shown)).rowCount === 1) return;
  throw new Failure(
    "the server got no client certificate, as `sslcertmode=require` demands. Check `sslcert` and the server's `ssl_ca_file`.",
  );
}

const SESSION_ATTRIBUTES: Record<string, string> = {
  'read-write': `pg_catalog.current_setting('transaction_read_only') = 'off'`,
  'read-only': `pg_catalog.current_setting('transaction_read_only') = 'on'`,
  primary: 'not pg_catalog.pg_is_in_recovery()',
  standby: 'pg_catalog.pg_is_in_recovery()',
};

export async function requireSessionAttributes(client: Client, keywords: Keywords): Promise<void> {
  const wanted = keywords.target_session_attrs ?? 'any';
  const condition = SESSION_ATTRIBUTES[wanted];
  if (condition === undefined || (await client.query(`select where ${condition}`)).rowCount === 1) return;
  throw new Failure(`the server is not ${wanted}, as \`target_session_attrs\` demands. List a host that is.`);
}
