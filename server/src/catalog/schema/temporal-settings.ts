/** `settings.temporal`: its keys, and what is valid of them. */
import * as z from 'zod';
import type { TemporalSettings } from '../model/model';
import { entriesOf, type Entry } from '../yaml/tree';
import { key, naming } from './schema-keys';
import * as value from './values';

const DEFAULTS = { namespace: 'default', taskQueue: 'tidemark', connectionLimit: 4 };

export const TEMPORAL_KEYS = {
  address: key(value.text, "Temporal's `host:port`. Where a variable leaves it empty, batches run without Temporal."),
  namespace: key(value.name, 'The Temporal namespace.', DEFAULTS.namespace),
  taskQueue: key(
    value.name,
    'The queue that the workers listen on. Give each catalog and environment its own.',
    DEFAULTS.taskQueue,
  ),
  apiKey: key(value.text, 'The API key, as `${NAME}`.'),
  tls: key(value.boolean, 'Whether to connect with TLS. By default, when there is an API key or a TLS setting.'),
  caFile: key(value.text, "A PEM file of the authority that signed the server's certificate."),
  certFile: key(value.text, "A PEM file of the client's certificate. It needs `keyFile`."),
  keyFile: key(value.text, "A PEM file of the client certificate's private key."),
  serverName: key(value.text, "The name in the server's certificate. By default the address's host."),
  connectionLimit: key(
    value.count,
    'How many loads, merges or populations may use one connection at once, over all workers and batches.',
    DEFAULTS.connectionLimit,
  ),
  connectionLimits: key(
    z.record(naming('connection', value.name), value.count),
    'Limits by connection, in place of `connectionLimit`.',
  ),
};

export const TLS_KEYS = ['caFile', 'certFile', 'keyFile', 'serverName'] as const;

/** These may refer to variables. */
export const TEXT_KEYS = ['address', 'namespace', 'taskQueue', 'apiKey', ...TLS_KEYS] as const;

export function readTemporalSettings(entries: Map<string, Entry>): TemporalSettings | undefined {
  if (entries.size === 0) return undefined;
  const settings: TemporalSettings = {
    ...DEFAULTS,
    tls: value.readValue(TEMPORAL_KEYS.tls, entries.get('tls')?.value),
    connectionLimits: new Map(),
  };
  for (const name of TEXT_KEYS) {
    settings[name] = value.readValue(TEMPORAL_KEYS[name], entries.get(name)?.value) ?? settings[name];
  }
  settings.connectionLimit =
    value.readValue(value.count, entries.get('connectionLimit')?.value) ?? DEFAULTS.connectionLimit;
  for (const entry of entriesOf(entries.get('connectionLimits')?.value)) {
    const limit = value.readValue(value.count, entry.value);
    if (limit !== undefined) settings.connectionLimits.set(entry.key.text, limit);
  }
  return settings;
}

/** Never quotes the text, which may come from a variable. */
export function addressProblem(address: string): string | undefined {
  const [, port = '7233'] = /:(\d+)$/.exec(address) ?? [];
  const isWellFormed = /^(?:[\w.-]+|\[[\da-f:.]+\])(?::\d+)?$/i.test(address);
  if (isWellFormed && Number(port) >= 1 && Number(port) <= 65_535) return undefined;
  return "Temporal's address must be `host:port`, such as `localhost:7233`, with no scheme or path.";
}

export const EMBEDDED_REFUSAL =
  'Workers cannot share an embedded database. Choose a PostgreSQL connection as the `target`, or remove `settings.temporal`.';
