/** Gives a new connection its settings, in one round trip where the server takes all of them. */
import { quoteName, quoteText } from '../../../sql/quote';
import { onlyRow, type Connection } from '../common/connection';
import { pinStatement, type Settings } from '../common/settings';
import { OWN_BACKEND, type Backend } from './backend';
import { CHECK_CLIENT, deadClientSettings, promiseStatement } from './dead-clients';
import { supportedVersion, VERSION, type Use } from './versions';

export interface SetUp {
  use: Use;
  settings: Settings;
  timeoutMs: number;
  /** A condition under which the session may be lent to others, and so is left as it was found. */
  isShared: string;
}

export interface SessionFacts {
  backend: Backend;
  version: number;
  /** The database's `server_encoding`. */
  encoding: string;
  /** Where the session was left as found: what gives one transaction the settings. It takes no snapshot. */
  preamble?: string;
  /** The server notices in mid-statement that its client has gone. */
  checksClient: boolean;
}

type Row = Backend & { version: string; encoding: string; shared: string; known: string };

export async function setUp(
  connection: Connection,
  { use, settings, timeoutMs, isShared }: SetUp,
): Promise<SessionFacts> {
  const attempt = async (wanted: Settings): Promise<SessionFacts> => {
    const names = Object.keys(wanted).map(quoteText).join(', ');
    const statements = [
      pinStatement(wanted, isShared),
      ...(use === 'target' ? [`${promiseStatement(timeoutMs)} where not (${isShared})`] : []),
      `${OWN_BACKEND}, ${VERSION}, pg_catalog.getdatabaseencoding() as encoding, ${isShared} as shared,
         (select pg_catalog.json_agg(name) from pg_catalog.unnest(array[${names}]) as name
          where pg_catalog.current_setting(name, true) is not null) as known`,
    ];
    const { version, encoding, shared, known, ...backend } = onlyRow<Row>(
      await connection.runAll(statements.join('; ')),
    );
    const taken = JSON.parse(known) as string[];
    const pairs = Object.entries(wanted).filter(([name]) => taken.includes(name));
    return {
      backend,
      version: supportedVersion(connection.name, version, use),
      encoding,
      preamble: shared === 't' ? preambleOf(pairs) : undefined,
      checksClient: Object.keys(CHECK_CLIENT).every((name) => taken.includes(name)),
    };
  };
  const required = { ...settings, ...deadClientSettings(timeoutMs) };
  return attempt({ ...required, ...CHECK_CLIENT }).catch(async () => {
    // A very old server cannot even take the settings.
    supportedVersion(connection.name, onlyRow<Row>(await connection.runAll(`select ${VERSION}`)).version, use);
    return attempt(required);
  });
}

function preambleOf(settings: [string, string][]): string {
  const locals = settings.map(([name, value]) => `set local ${quoteName(name)} = ${quoteText(value)}; `);
  return `${locals.join('')}set transaction read only; `;
}
