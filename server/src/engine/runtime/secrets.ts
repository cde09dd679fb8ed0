/** Hides secrets in text that another program or server has written, which can be anything. */
import { escape, unescape } from 'node:querystring';
import { variableNames } from '../../common/variables';
import { catalogVariables } from '../../catalog/connections/catalog-variables';
import { readStoredVariables } from '../../folder/environment';
import type { JobContext } from './context';
import type { Project } from './project';

const HIDDEN = '***';
const SECRET_NAME = /pass|pwd_|_pwd|secret|token|key|credential/i;
/** To hide every `dev` or `5432` would leave nothing to read. */
const SHORTEST = { password: 3, other: 8 };
const PASSWORD_IN_TEXT = /:\/\/[^:/\s]*:(\S+)@|(?:password|secret_access_key|session_token)=([^&\s]+)/gi;

/** For the values of the catalog's variables and of its `.env` files, and the passwords in them and in the process's environment. */
export async function secretHider({ catalog }: Project, context: JobContext): Promise<(text: string) => string> {
  const stored = await readStoredVariables(context);
  const own = new Set([...catalogVariables(catalog), ...stored.keys()]);
  const env = context.env ?? process.env;
  // Windows finds a variable in any letter case, so the catalog's name for one need not be that in the list.
  const asked = [...own].map((name) => [name, env[name]] as const);
  const values = [...Object.entries(env), ...asked, ...stored].flatMap(([name, value]) =>
    typeof value === 'string' ? { name, value } : [],
  );
  const channels = [...catalog.notifications.values()].flatMap(({ channel }) => channel?.url ?? []);
  const written = [...catalog.connections.values(), ...channels, catalog.openLineage ?? ''];
  const passwords = [
    ...values.flatMap(({ name, value }) =>
      SECRET_NAME.test(name) && (own.has(name) || value.length >= SHORTEST.other || /pass/i.test(name)) ? value : [],
    ),
    ...[...written, ...values.map(({ value }) => value)].flatMap(passwordsIn),
    ...written
      .flatMap(passwordsIn)
      .flatMap((text) =>
        variableNames(text).flatMap((name) => values.filter((it) => it.name === name).map((it) => it.value)),
      ),
  ];
  const others = [
    ...values.flatMap(({ name, value }) => (own.has(name) ? value : [])),
    ...channels,
    catalog.maskSecret ?? '',
    catalog.temporal?.apiKey ?? '',
  ];
  const secrets = [...spellings(passwords, SHORTEST.password), ...spellings(others, SHORTEST.other)].sort(
    (a, b) => b.length - a.length,
  );
  return (text) => secrets.reduce((shown, secret) => shown.replaceAll(secret, HIDDEN), text);
}

function passwordsIn(text: string): string[] {
  return [...text.matchAll(PASSWORD_IN_TEXT)].map(([, inLogin, inQuery]) => inLogin ?? inQuery ?? '');
}

/** Text is looked at a line at a time, and a program may print a secret as a URL or as JSON has it. */
function spellings(secrets: string[], shortest: number): string[] {
  const lines = secrets.flatMap((secret) => secret.split(/[\r\n]+/));
  const all = lines.flatMap((line) => [line, unescape(line), escape(line), JSON.stringify(line).slice(1, -1)]);
  return [...new Set(all)].filter((spelling) => spelling.trim().length >= shortest);
}
