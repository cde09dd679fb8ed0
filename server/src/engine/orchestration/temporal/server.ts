import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { TemporalTextKey } from '../../../catalog/model/model';
import { addressProblem, EMBEDDED_REFUSAL, TLS_KEYS } from '../../../catalog/schema/temporal-settings';
import { expandVariables } from '../../../common/variables';
import { capabilitiesOf } from '../../../db/registry';
import { Failure, messageOf } from '../../../protocol/failure';
import type { Project } from '../../runtime/project';

/** `settings.temporal`, with its variables filled in and its files read. */
export interface TemporalServer {
  namespace: string;
  taskQueue: string;
  /** Names it, without a secret. */
  label: string;
  /** What both the client's and the worker's connection take. */
  connection: {
    address: string;
    apiKey?: string;
    tls:
      | false
      | {
          serverNameOverride?: string;
          serverRootCACertificate?: Buffer;
          clientCertPair?: { crt: Buffer; key: Buffer };
        };
  };
}

/** Answers with nothing where batches run without Temporal. */
export function temporalOf({
  catalog: { temporal: settings },
  variables,
  folder,
}: Project): TemporalServer | undefined {
  const text = (key: TemporalTextKey): string | undefined =>
    expandVariables(settings?.[key] ?? '', variables, `settings.temporal.${key}`).trim() || undefined;
  const address = text('address');
  if (!settings || address === undefined) return undefined;
  const problem = addressProblem(address);
  if (problem) throw new Failure(`${problem} Check the variables in settings.temporal.address.`);
  const [namespace, taskQueue, apiKey] = [text('namespace'), text('taskQueue'), text('apiKey')];
  if (!namespace || !taskQueue) {
    throw new Failure(
      `settings.temporal.${namespace ? 'taskQueue' : 'namespace'} is empty. Give its variable a value.`,
    );
  }
  if (apiKey && !/^[!-~]+$/.test(apiKey)) {
    throw new Failure('settings.temporal.apiKey has a space or a character that no key has. Copy the key again.');
  }
  const file = (key: TemporalTextKey): Buffer | undefined => {
    const path = text(key);
    try {
      return path === undefined ? undefined : readFileSync(resolve(folder, path));
    } catch (error) {
      // The message would quote the path, which by mistake may be the private key itself.
      const cause = (error as NodeJS.ErrnoException).code ?? messageOf(error);
      throw new Failure(
        `Can't read settings.temporal.${key} (${cause}). Give a file's path, from the catalog's folder.`,
      );
    }
  };
  const [crt, key] = [file('certFile'), file('keyFile')];
  const isSecure = settings.tls ?? (apiKey !== undefined || TLS_KEYS.some((name) => text(name) !== undefined));
  const tls = isSecure && {
    serverNameOverride: text('serverName'),
    serverRootCACertificate: file('caFile'),
    clientCertPair: crt && key && { crt, key },
  };
  return { namespace, taskQueue, label: `${address}/${namespace}`, connection: { address, apiKey, tls } };
}

export function refuseEmbeddedTarget(project: Project): void {
  if (capabilitiesOf(project.target()).singleSession) throw new Failure(EMBEDDED_REFUSAL);
}

/** Says what went wrong between here and Temporal. */
export function temporalFailure({ label, connection }: TemporalServer, error: unknown): Failure {
  if (error instanceof Failure) return error;
  let deepest = error;
  while (deepest instanceof Error && deepest.cause instanceof Error) deepest = deepest.cause;
  const told = messageOf(deepest)
    .replace(/\s+/g, ' ')
    .replace(/[. ]*$/, '');
  const cause = connection.apiKey ? told.replaceAll(connection.apiKey, '***') : told;
  const remedy = 'Check that it is running, and the address, namespace, TLS and API key under settings.temporal.';
  return new Failure(`Can't use Temporal at ${label}: ${cause}. ${remedy}`);
}
