/** What Add Connection asks for each kind of database, and how the answers become a connection's text. */
import { isAbsolute, relative, sep } from 'node:path';
import type { Answers, Question } from '../common/ask';

export interface ConnectionKind {
  label: string;
  detail: string;
  canBeTarget: boolean;
  questions: Question[];
  /** What it calls its password, if not that. */
  secretName?: string;
  /** `reference` is the `${NAME}` that stands for the password in the text; `folder` is the catalog's. */
  compose(answers: Answers, context: { reference: string; folder: string }): { text: string; password?: string };
}

const required = (text: string): string | undefined => (text.trim() === '' ? 'This is needed.' : undefined);

const PASSWORD: Question = {
  key: 'password',
  label: 'Password',
  prompt: "Kept in VS Code's secret storage, never in the catalog. Leave it empty if none is needed.",
  secret: true,
};

export const CONNECTION_KINDS: ConnectionKind[] = [
  ...serverKinds({ label: 'PostgreSQL', schemes: ['postgres', 'postgresql'], port: '5432', canBeTarget: true }),
  ...serverKinds({ label: 'MySQL or MariaDB', schemes: ['mysql', 'mariadb'], port: '3306', canBeTarget: false }),
  pathKind('sqlite', 'SQLite', 'Choose a database file.', { label: 'File', chooses: 'file' }),
  pathKind('files', 'Files', 'Choose a folder of CSV, Parquet, Excel or JSON files.', {
    label: 'Folder',
    chooses: 'folder',
  }),
  s3Kind(),
];

function s3Kind(): ConnectionKind {
  const questions: Question[] = [
    {
      key: 'address',
      label: 'Bucket',
      prompt: 'The bucket and any folder in it, as in s3://exports/shop.',
      problem: (text) =>
        /^(?:s3:\/\/)?[\w.-]+(?:\/[^?]*)?$/i.test(text.trim()) ? undefined : 'Write s3://bucket/folder, and no more.',
    },
    {
      key: 'endpoint',
      label: 'Endpoint',
      prompt: 'The address of another store, such as MinIO or R2. Leave it empty for Amazon S3.',
      problem: (text) => (/^(?:https?:\/\/[^\s@?&#]+)?$/i.test(text.trim()) ? undefined : 'Write https://host:port.'),
    },
    { key: 'region', label: 'Region', prompt: 'Such as eu-west-1. It can usually be left empty.' },
    {
      key: 'id',
      label: 'Access Key ID',
      prompt: 'Leave it empty to use the AWS_* variables or the shared credentials file.',
    },
    {
      key: 'password',
      label: 'Secret Key',
      prompt: "Kept in VS Code's secret storage, never in the catalog.",
      secret: true,
      isSkipped: ({ id }) => !id,
      problem: required,
    },
  ];
  return {
    label: 'S3',
    detail: 'Give a bucket of files, at Amazon or in a compatible store.',
    canBeTarget: false,
    secretName: 'secret key',
    questions,
    compose({ address = '', endpoint = '', region = '', id = '', password = '' }, { reference }) {
      const settings = { endpoint, region, access_key_id: id };
      const pairs = Object.entries(settings).flatMap(([key, value]) =>
        value ? `${key}=${value.replace(/[%&]/g, encodeURIComponent)}` : [],
      );
      const query = [...pairs, ...(id ? [`secret_access_key=${reference}`] : [])].join('&');
      const text = `s3://${address.replace(/^s3:\/\//i, '')}${query && '?'}${query}`;
      return { text, password: id ? password.trim() : undefined };
    },
  };
}

/** A server can be given by its parts or by a URL. */
function serverKinds(server: {
  label: string;
  schemes: [string, ...string[]];
  port: string;
  canBeTarget: boolean;
}): ConnectionKind[] {
  const { label, schemes, port, canBeTarget } = server;
  const [scheme] = schemes;
  const parts: Question[] = [
    { key: 'host', label: 'Host', prompt: "The server's name or address.", initial: 'localhost', problem: required },
    { key: 'port', label: 'Port', prompt: 'The port that the server listens on.', initial: port, problem: portProblem },
    { key: 'database', label: 'Database', prompt: 'The name of the database.', problem: required },
    { key: 'user', label: 'User', prompt: 'For a source, a login that can only read is enough.', problem: required },
    PASSWORD,
  ];
  const url: Question[] = [
    {
      key: 'url',
      label: 'URL',
      prompt: 'A password in it is moved to secret storage.',
      problem: (text) => urlProblem(schemes, text),
    },
    { ...PASSWORD, isSkipped: ({ url = '' }) => splitUrl(url).password !== undefined },
  ];
  return [
    {
      label,
      detail: 'Give the host, port, database, user and password.',
      canBeTarget,
      questions: parts,
      compose: (answers, { reference }) => fromParts(scheme, answers, reference),
    },
    {
      label: `${label} URL`,
      detail: `Paste a ${scheme}:// URL, with any settings for TLS or a socket.`,
      canBeTarget,
      questions: url,
      compose: (answers, { reference }) => fromUrl(answers, reference),
    },
  ];
}

function pathKind(
  scheme: string,
  label: string,
  detail: string,
  question: Pick<Question, 'label' | 'chooses'>,
): ConnectionKind {
  return {
    label,
    detail,
    canBeTarget: false,
    questions: [{ key: 'path', prompt: detail, ...question }],
    compose: ({ path = '' }, { folder }) => ({ text: `${scheme}:${portablePath(folder, path)}` }),
  };
}

/** Relative when it lies in the catalog's folder, so that the catalog works wherever it is checked out. */
function portablePath(folder: string, path: string): string {
  const parts = relative(folder, path).split(sep);
  return parts[0] === '..' || isAbsolute(parts.join(sep)) ? path : parts.join('/') || '.';
}

function portProblem(text: string): string | undefined {
  return /^\s*\d+\s*$/.test(text) ? undefined : 'A port is a number.';
}

function urlProblem(schemes: string[], text: string): string | undefined {
  const typed = text.trim().toLowerCase();
  if (!schemes.some((scheme) => typed.startsWith(`${scheme}://`))) return `Write ${schemes[0]}://user@host/database.`;
  return /[?&]sslpassword=(?!\$\{)/.test(text)
    ? 'Write sslpassword=${NAME}, to keep it out of the catalog.'
    : undefined;
}

function fromParts(scheme: string, answers: Answers, reference: string): ReturnType<ConnectionKind['compose']> {
  const { host = '', port = '', database = '', user = '', password } = answers;
  const isIpv6 = /^\[?[\da-f]*:[\da-f:.]*:[\da-f.]*\]?$/i.test(host);
  const address = isIpv6 ? `[${host.replace(/[[\]]/g, '')}]` : encodeURIComponent(host);
  const login = encodeURIComponent(user) + (password ? `:${reference}` : '');
  return {
    text: `${scheme}://${login}@${address}:${port}/${encodeURIComponent(database)}`,
    password: password || undefined,
  };
}

function fromUrl({ url = '', password: typed }: Answers, reference: string): ReturnType<ConnectionKind['compose']> {
  const { scheme, user, password: written, rest } = splitUrl(url);
  if (written !== undefined && /^\$\{\w+\}$/.test(written)) return { text: `${scheme}${user}:${written}@${rest}` };
  const password = written === undefined ? typed : decoded(written);
  if (password) return { text: `${scheme}${user}:${reference}@${rest}`, password };
  return { text: `${scheme}${user && `${user}@`}${rest}` };
}

/** `rest` holds no password, whether that stood before the host or among the settings. */
function splitUrl(url: string): { scheme: string; user: string; password?: string; rest: string } {
  const [, scheme = '', address = '', query = ''] = /^(.*?:\/\/)(.*?)(?:\?(\w+=.*))?$/s.exec(url) ?? [];
  const at = address.lastIndexOf('@');
  const [, user = '', inLogin] = /^([^:]*)(?::(.+))?/s.exec(address.slice(0, Math.max(at, 0))) ?? [];
  const settings = query.split('&').filter(Boolean);
  const inQuery = settings.find((it) => it.startsWith('password='))?.slice('password='.length);
  const others = settings.filter((it) => !it.startsWith('password=')).join('&');
  return { scheme, user, password: inQuery ?? inLogin, rest: address.slice(at + 1) + (others && `?${others}`) };
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // A "%" that starts no escape is the password's own.
    return text;
  }
}
