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
  const { folder, environment, secrets = {}, env = process.env } = scope;
  if (environment !== undefined) await checkEnvironment(folder, environment);
  const values: EnvValues = new Map([
    ...Object.entries(secrets),
    ...(await readEnvFile(folder, '.env')),
    ...(environment === undefined ? [] : await readEnvFile(folder, PREFIX + environment)),
  ]);
  return (name) => {
    const value = Object.hasOwn(env, name) ? env[name] : values.get(name);
    if (value instanceof Failure) throw value;
    return value;
  };
}

/** The names that `--env` takes, sorted. */
export async function listEnvironments(folder: string): Promise<string[]> {
  const files = (await listFiles(folder)).filter((file) => file.startsWith(PREFIX));
  return files.map((file) => file.slice(PREFIX.length)).filter((name) => name !== '' && !TEMPLATES.includes(name));
}

export async function checkEnvironment(folder: string, environment: string): Promise<void> {
  if ((await listFiles(folder)).includes(PREFIX + environment)) return;
  const known = await listEnvironments(folder);
  const choice = known.length > 0 ? `choose one of: ${known.join(', ')}` : 'run without an environment';
  throw new Failure(
    `There is no environment "${environment}". Create ${PREFIX}${environment} in ${folder}, or ${choice}.`,
  );
}

async function readEnvFile(folder: string, name: string): Promise<EnvValues> {
  return parseEnvFile((await readText(path.join(folder, name))) ?? '', name);
}
