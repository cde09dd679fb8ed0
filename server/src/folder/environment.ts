import path from 'node:path';
import type { Variables } from '../common/variables';
import { Failure } from '../protocol/failure';
import type { JobScope } from '../protocol/jobs';
import { parseEnvFile, type EnvValues } from './env-file';
import { listFiles, readText } from './read-folder';

const PREFIX = '.env.';

/** By convention these show which variables exist, and hold no real values. */
const TEMPLATES = ['example', 'sample', 'template'];

/** The process environment wins, then `.env.<name>`, then `.env`, then the scope's secrets. */
export async function readVariables(scope: JobScope & { env?: NodeJS.ProcessEnv }): Promise<Variables> {
  const { folder, environment, env = process.env } = scope;
  const hasFile = environment === undefined || (await listFiles(folder)).includes(PREFIX + environment);
  const values = hasFile ? await readStoredVariables(scope) : await refusalsFor(scope, environment);
  const lookUp = (name: string): string | undefined => {
    const value = Object.hasOwn(env, name) ? env[name] : values.get(name);
    if (value instanceof Failure) throw value;
    return value;
  };
  return Object.assign(lookUp, { file: environment === undefined ? '.env' : PREFIX + environment });
}

/** What the files and the scope's secrets give. */
export async function readStoredVariables({ folder, environment, secrets = {} }: JobScope): Promise<EnvValues> {
  return new Map([
    ...Object.entries(secrets),
    ...(await readEnvFile(folder, '.env')),
    ...(environment === undefined ? [] : await readEnvFile(folder, PREFIX + environment)),
  ]);
}

/** An environment with no file may be a misspelt name, so it gets nothing from `.env`, and no default for what a file sets. */
async function refusalsFor(scope: JobScope, environment: string): Promise<EnvValues> {
  const known = await listEnvironments(scope.folder);
  const stored = await Promise.all(
    [undefined, ...known].map((name) => readStoredVariables({ ...scope, environment: name })),
  );
  const choice = known.length > 0 ? `choose one of: ${known.join(', ')}` : 'run without an environment';
  const refusal = (name: string): Failure =>
    new Failure(
      `There is no environment "${environment}" in a file, and the process does not set ${name}. ` +
        `Set that, create ${PREFIX}${environment} in ${scope.folder}, or ${choice}.`,
    );
  return new Map(stored.flatMap((values) => [...values.keys()]).map((name) => [name, refusal(name)]));
}

/** The names that `--env` takes, sorted. */
export async function listEnvironments(folder: string): Promise<string[]> {
  const files = (await listFiles(folder)).filter((file) => file.startsWith(PREFIX));
  return files.map((file) => file.slice(PREFIX.length)).filter((name) => name !== '' && !TEMPLATES.includes(name));
}

async function readEnvFile(folder: string, name: string): Promise<EnvValues> {
  return parseEnvFile((await readText(path.join(folder, name))) ?? '', name);
}
