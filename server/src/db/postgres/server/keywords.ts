/** libpq's order of precedence: the URL, then its service, then the `PG*` variables. */
import type { Variables } from '../../../common/variables';
import type { Keywords } from '../../common/server-url';
import { serviceKeywords } from './service-file';

const VARIABLES: Keywords = {
  host: 'PGHOST',
  hostaddr: 'PGHOSTADDR',
  port: 'PGPORT',
  user: 'PGUSER',
  password: 'PGPASSWORD',
  passfile: 'PGPASSFILE',
  dbname: 'PGDATABASE',
  connect_timeout: 'PGCONNECT_TIMEOUT',
  application_name: 'PGAPPNAME',
  options: 'PGOPTIONS',
  sslmode: 'PGSSLMODE',
  sslnegotiation: 'PGSSLNEGOTIATION',
  sslrootcert: 'PGSSLROOTCERT',
  sslcert: 'PGSSLCERT',
  sslcertmode: 'PGSSLCERTMODE',
  sslkey: 'PGSSLKEY',
  sslcrl: 'PGSSLCRL',
  sslcrldir: 'PGSSLCRLDIR',
  sslsni: 'PGSSLSNI',
  ssl_min_protocol_version: 'PGSSLMINPROTOCOLVERSION',
  ssl_max_protocol_version: 'PGSSLMAXPROTOCOLVERSION',
  min_protocol_version: 'PGMINPROTOCOLVERSION',
  channel_binding: 'PGCHANNELBINDING',
  require_auth: 'PGREQUIREAUTH',
  requirepeer: 'PGREQUIREPEER',
  gssencmode: 'PGGSSENCMODE',
  target_session_attrs: 'PGTARGETSESSIONATTRS',
  load_balance_hosts: 'PGLOADBALANCEHOSTS',
};

/** `folder` is where a relative path starts. */
export function withDefaults(written: Keywords, variables: Variables, folder: string): Keywords {
  const service = written.service ?? variables('PGSERVICE');
  const keywords = { ...(service ? serviceKeywords(service, variables, folder) : {}), ...written };
  for (const [keyword, variable] of Object.entries(VARIABLES)) {
    const value = keywords[keyword] ?? variables(variable);
    if (value) keywords[keyword] = value;
  }
  if (variables('PGREQUIRESSL')?.startsWith('1')) keywords.sslmode ??= 'require';
  return Object.fromEntries(Object.entries(keywords).filter(([, value]) => value !== ''));
}
