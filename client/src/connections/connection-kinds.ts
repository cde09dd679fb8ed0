/** What Add Connection asks for each kind of database, and how the answers become a connection's text. */

export type Answers = Record<string, string>;

export interface Question {
  key: string;
  label: string;
  prompt: string;
  initial?: string;
  secret?: boolean;
  isSkipped?(answers: Answers): boolean;
  problem?(text: string): string | undefined;
}

export interface ConnectionKind {
  label: string;
  detail: string;
  canBeTarget: boolean;
  questions: Question[];
  /** `reference` is the `${NAME}` that stands for the password in the text. */
  compose(answers: Answers, reference: string): { text: string; password?: string };
}

const required = (text: string): string | undefined => (text.trim() === '' ? 'This is needed.' : undefined);

const PASSWORD: Question = {
  key: 'password',
  label: 'Password',
  prompt: "Kept in VS Code's secret storage, never in the catalog. Leave it empty if none is needed.",
  secret: true,
};

export const CONNECTION_KINDS: ConnectionKind[] = [
  {
    label: 'PostgreSQL',
    detail: 'Give the host, port, database, user and password.',
    canBeTarget: true,
    questions: [
      {
        key: 'host',
        label: 'Host',
        prompt: 'A name, an address or a socket folder.',
        initial: 'localhost',
        problem: required,
      },
      {
        key: 'port',
        label: 'Port',
        prompt: 'The port that the server listens on.',
        initial: '5432',
        problem: portProblem,
      },
      { key: 'database', label: 'Database', prompt: 'The name of the database.', problem: required },
      { key: 'user', label: 'User', prompt: 'For a source, a login that can only read is enough.', problem: required },
      PASSWORD,
    ],
    compose: (answers, reference) => fromParts('postgres', answers, reference),
  },
  {
    label: 'PostgreSQL URL',
    detail: 'Paste a postgres:// URL, with settings such as sslmode.',
    canBeTarget: true,
    questions: [
      { key: 'url', label: 'URL', prompt: 'A password in it is moved to secret storage.', problem: postgresUrlProblem },
      { ...PASSWORD, isSkipped: ({ url = '' }) => splitUrl(url).password !== undefined },
    ],
    compose: fromUrl,
  },
];

function portProblem(text: string): string | undefined {
  return /^\s*\d+\s*$/.test(text) ? undefined : 'A port is a number, such as 5432.';
}

function postgresUrlProblem(text: string): string | undefined {
  if (!/^\s*postgres(ql)?:\/\//i.test(text)) return 'Write postgres://user@host:5432/database.';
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
