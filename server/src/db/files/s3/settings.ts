/** What a URL leaves out comes from the variables that AWS's own tools read. */
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { AWS_KEY_VARIABLES } from '../../../protocol/aws-keys';
import { Failure } from '../../../protocol/failure';
import type { CatalogConnection, Endpoint, WrittenConnection } from '../../common/connector';
import { peerTimeoutFrom } from '../../common/peer-timeout';
import type { Keywords } from '../../common/server-url';
import { folderOf, type S3Keys, type S3Settings } from '../storage/s3-settings';
import { checkedEndpoint, checkedRegion, parseS3Url, splitS3Url, type S3Url } from './url';

export type S3Endpoint = Endpoint & S3Settings;

type LookUp = (name: string) => string | undefined;

export function connectionSettings(written: WrittenConnection): S3Settings {
  return settingsOf(urlOf(written), written);
}

/** A file takes what its URL leaves out from the connection to its bucket whose folder is nearest. */
export function fileSettings(written: WrittenConnection, connections: CatalogConnection[]): S3Settings {
  const file = urlOf(written);
  const { endpoint, access_key_id: id, profile } = file.keywords;
  const hasLogin = (id ?? profile) !== undefined;
  if (endpoint && hasLogin) return settingsOf(file, written);
  const candidates = connections
    .filter(({ text }) => splitS3Url(text).bucket === file.bucket)
    .map((connection) => {
      const { path, keywords } = connection.use(urlOf);
      const nearness = file.path.startsWith(folderOf(path)) ? folderOf(path).length : -1;
      const { endpoint: server, region } = keywords;
      const inherited = hasLogin ? { ...(server && { endpoint: server }), ...(region && { region }) } : keywords;
      return { name: connection.name, nearness, server, keywords: { ...inherited, ...file.keywords } };
    })
    // A connection's keys are never sent to another server than its own.
    .filter(({ server }) => endpoint === undefined || server === endpoint)
    .sort((a, b) => b.nearness - a.nearness);
  const [nearest] = candidates;
  if (!nearest) return settingsOf(file, written);
  const differs = (other: Keywords): boolean =>
    ['endpoint', 'access_key_id', 'profile'].some((keyword) => other[keyword] !== nearest.keywords[keyword]);
  const rival = candidates.find(({ nearness, keywords }) => nearness === nearest.nearness && differs(keywords));
  if (!rival) return settingsOf({ ...file, keywords: nearest.keywords }, written);
  throw new Failure(
    `The connections "${nearest.name}" and "${rival.name}" reach its bucket with different settings. Give its endpoint, or its profile or keys, after a "?".`,
  );
}

function urlOf({ parts }: WrittenConnection): S3Url {
  return parseS3Url(parts.url, parts.reveal);
}

function settingsOf({ bucket, path, keywords }: S3Url, { variables, folder }: WrittenConnection): S3Settings {
  const variable: LookUp = (name) => variables(name)?.trim() || undefined;
  const firstOf = (names: string[], check: (text: string, what: string) => string): string | undefined => {
    const name = names.find(variable);
    return name && check(variable(name) ?? '', name);
  };
  const home = variable('HOME') ?? homedir();
  const sharedFile = (name: string, usual: string): string =>
    resolve(folder, variable(name)?.replace(/^~(?=[\\/])/, () => home) ?? join(home, '.aws', usual));
  const keys = keywords.profile ? undefined : (writtenKeys(keywords) ?? keysIn(variable));
  return {
    bucket,
    path,
    endpoint: keywords.endpoint ?? firstOf(['AWS_ENDPOINT_URL_S3', 'AWS_ENDPOINT_URL'], checkedEndpoint),
    region: keywords.region ?? firstOf(['AWS_REGION', 'AWS_DEFAULT_REGION'], checkedRegion),
    keys,
    profile: keywords.profile ?? (keywords.access_key_id ? undefined : variable('AWS_PROFILE')),
    credentialsFile: sharedFile('AWS_SHARED_CREDENTIALS_FILE', 'credentials'),
    configFile: sharedFile('AWS_CONFIG_FILE', 'config'),
    ...peerTimeoutFrom(variables),
  };
}

function writtenKeys(keywords: Keywords): S3Keys | undefined {
  const { access_key_id: accessKeyId, secret_access_key: secretAccessKey, session_token: sessionToken } = keywords;
  return accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined;
}

function keysIn(variable: LookUp): S3Keys | undefined {
  const [accessKeyId, secretAccessKey, sessionToken] = AWS_KEY_VARIABLES.map(variable);
  if (accessKeyId && secretAccessKey) return { accessKeyId, secretAccessKey, sessionToken };
  if (!accessKeyId && !secretAccessKey) return undefined;
  throw new Failure('Only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set. Set both, or neither.');
}
