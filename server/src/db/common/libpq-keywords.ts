/** The settings of libpq's URLs. */
import { Failure } from '../../protocol/failure';
import { ESCAPE_ADVICE, HIDDEN, isPort, type Keywords, type UrlSyntax } from './server-url';

const KEYWORDS = new Set(
  `host hostaddr port dbname user password passfile connect_timeout client_encoding options application_name
  fallback_application_name keepalives keepalives_idle keepalives_interval keepalives_count tcp_user_timeout sslmode
  sslcert sslkey sslpassword sslrootcert sslcrl channel_binding gssencmode target_session_attrs service
  require_auth requirepeer sslcertmode sslcrldir sslsni sslnegotiation sslcompression ssl_min_protocol_version
  ssl_max_protocol_version min_protocol_version max_protocol_version load_balance_hosts krbsrvname gsslib
  gssdelegation`.split(/\s+/),
);

export const POSTGRES_URL: UrlSyntax = {
  keywords: KEYWORDS,
  examples: 'sslmode, host or connect_timeout',
  // As libpq does, for URLs written for JDBC.
  shorthands: new Map([['ssl=true', { sslmode: 'require' }]]),
};

export const TLS_VERSIONS = ['TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3'] as const;

const LOGIN_METHODS = ['password', 'md5', 'scram-sha-256', 'gss', 'sspi', 'oauth', 'none'];

/** A misspelt or unsupported demand for security must not pass as no demand. */
const CHOICES = {
  sslmode: ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'],
  channel_binding: ['disable', 'prefer', 'require'],
  gssencmode: ['disable', 'prefer'],
  sslcertmode: ['disable', 'allow', 'require'],
  sslnegotiation: ['postgres', 'direct'],
  sslsni: ['1'],
  min_protocol_version: ['3.0'],
  target_session_attrs: ['any', 'read-write', 'read-only', 'primary', 'standby', 'prefer-standby'],
  load_balance_hosts: ['disable', 'random'],
};

/** Skips a value that a variable still hides. */
export function checkKeywords(keywords: Keywords): void {
  const { host, port, connect_timeout, require_auth } = keywords;
  const isKnown = (value: string | undefined): value is string => value !== undefined && !value.includes(HIDDEN);
  if (isKnown(port)) {
    const ports = port.split(',');
    if (!ports.every(isPort)) throw new Failure(`The port must be a number from 1 to 65535. ${ESCAPE_ADVICE}`);
    if (isKnown(host) && ports.length > 1 && ports.length !== host.split(',').length) {
      throw new Failure('The numbers of hosts and ports differ. Give one port, or one for each host.');
    }
  }
  for (const [keyword, choices] of Object.entries(CHOICES)) {
    const value = keywords[keyword];
    if (isKnown(value) && !choices.includes(value)) throw notOneOf(keyword, choices);
  }
  for (const keyword of ['ssl_min_protocol_version', 'ssl_max_protocol_version']) {
    const value = keywords[keyword];
    if (isKnown(value) && !tlsVersion(value)) throw notOneOf(keyword, TLS_VERSIONS);
  }
  if (isKnown(require_auth)) allowedLogins(require_auth);
  if (isKnown(connect_timeout) && !/^-?\d+$/.test(connect_timeout)) {
    throw new Failure('connect_timeout must be a whole number of seconds.');
  }
}

export function tlsVersion(text: string | undefined): (typeof TLS_VERSIONS)[number] | undefined {
  return TLS_VERSIONS.find((version) => version.toLowerCase() === text?.toLowerCase());
}

/** The methods that a `require_auth` leaves to the server. */
export function allowedLogins(demand: string | undefined): string[] {
  if (!demand) return LOGIN_METHODS;
  const listed = demand.split(',');
  if (listed.every((method) => LOGIN_METHODS.includes(method))) return listed;
  if (listed.every((method) => method.startsWith('!') && LOGIN_METHODS.includes(method.slice(1)))) {
    return LOGIN_METHODS.filter((method) => !listed.includes(`!${method}`));
  }
  throw new Failure(`require_auth must list some of ${LOGIN_METHODS.join(', ')}: all with a "!" before them, or none.`);
}

function notOneOf(keyword: string, choices: readonly string[]): Failure {
  return new Failure(`${keyword} must be ${choices.length > 1 ? 'one of ' : ''}${choices.join(', ')}.`);
}
