/** The settings of libpq's URLs. */
import { Failure } from '../protocol/failure';
import { ESCAPE_ADVICE, HIDDEN, isPort, type Keywords, type UrlSyntax } from './server-url';

const KEYWORDS = new Set(
  `host hostaddr port dbname user password passfile connect_timeout client_encoding options application_name
  fallback_application_name keepalives keepalives_idle keepalives_interval keepalives_count tcp_user_timeout sslmode
  sslcert sslkey sslpassword sslrootcert sslcrl channel_binding gssencmode target_session_attrs`.split(/\s+/),
);

export const POSTGRES_URL: UrlSyntax = {
  keywords: KEYWORDS,
  examples: 'sslmode, host or connect_timeout',
  // As libpq does, for URLs written for JDBC.
  shorthands: new Map([['ssl=true', { sslmode: 'require' }]]),
};

/** A misspelt or unsupported demand for security must not pass as no demand. */
const CHOICES = {
  sslmode: ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'],
  channel_binding: ['disable', 'prefer', 'require'],
  gssencmode: ['disable', 'prefer'],
};

/** Skips a value that a variable still hides. */
export function checkKeywords(keywords: Keywords): void {
  const { host, port, connect_timeout } = keywords;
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
    if (isKnown(value) && !choices.includes(value))
      throw new Failure(`${keyword} must be one of ${choices.join(', ')}.`);
  }
  if (isKnown(connect_timeout) && !/^-?\d+$/.test(connect_timeout)) {
    throw new Failure('connect_timeout must be a whole number of seconds.');
  }
}
