/** What libpq's keywords can demand of a server, and pg does not check. */
import type { Client } from 'pg';
import { Failure } from '../../protocol/failure';
import type { Keywords } from './addresses';

interface BindingCheck {
  watch(client: Client): void;
  check(): void;
}

export function requireChannelBinding(keywords: Keywords, encrypted: boolean): BindingCheck {
  let bound = false;
  return {
    watch(client): void {
      client.connection.once('authenticationSASL', ({ mechanisms }: { mechanisms: string[] }) => {
        bound = encrypted && mechanisms.includes('SCRAM-SHA-256-PLUS');
      });
    },
    check(): void {
      if (bound || keywords.channel_binding !== 'require') return;
      throw new Failure('`channel_binding=require` needs TLS and a SCRAM password, which the server did not offer.');
    },
  };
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
