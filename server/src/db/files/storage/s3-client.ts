import { Failure, messageOf } from '../../../protocol/failure';
import { connectTimeoutMs, peerTimeoutMs } from '../../common/peer-timeout';
import { parseKnownFiles, S3Client } from './s3-sdk';
import { normalEndpoint, type S3Keys, type S3Settings } from './s3-settings';

type Profile = Record<string, string | undefined>;

export interface Bucket {
  client: S3Client;
  name: string;
  /** Absent for Amazon's own. */
  endpoint?: string;
}

/** Sends nothing yet. */
export async function openBucket(settings: S3Settings): Promise<Bucket> {
  const { credentialsFile: filepath, configFile: configFilepath } = settings;
  const profiles = await parseKnownFiles({ filepath, configFilepath, ignoreCache: true });
  const profile = profiles[settings.profile ?? 'default'];
  if (!profile && settings.profile !== undefined) {
    throw new Failure(
      `There is no AWS profile "${settings.profile}" in ${filepath} or ${configFilepath}. Add it, or name another.`,
    );
  }
  const endpoint = settings.endpoint ?? endpointOf(profile ?? {});
  // The SDK is bundled, so its advice on Node's version is nothing that a user could act on.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const client = new S3Client({
    // Left to the SDK, each of these three can lead it to ask a cloud's metadata address.
    credentials: { ...(settings.keys ?? keysOf(profile ?? {}, settings)) },
    region: settings.region ?? profile?.region ?? 'us-east-1',
    defaultsMode: 'standard',
    endpoint,
    ignoreConfiguredEndpointUrls: true,
    forcePathStyle: endpoint !== undefined && !/\.amazonaws\.com$/.test(new URL(endpoint).hostname),
    followRegionRedirects: endpoint === undefined,
    ...(endpoint !== undefined && { useFipsEndpoint: false, useDualstackEndpoint: false }),
    // Many other stores know neither the newer checksums nor `Expect`.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    expectContinueHeader: false,
    maxAttempts: 4,
    requestHandler: {
      connectionTimeout: connectTimeoutMs(settings, undefined),
      socketTimeout: peerTimeoutMs(settings),
    },
  });
  return { client, name: settings.bucket, endpoint };
}

function endpointOf(profile: Profile): string | undefined {
  const written = profile['s3.endpoint_url'] ?? profile.endpoint_url;
  if (written === undefined) return undefined;
  const endpoint = normalEndpoint(written);
  if (endpoint) return endpoint;
  throw new Failure("The AWS profile's endpoint_url is malformed. Write it as https://host:port, with no login.");
}

function keysOf(profile: Profile, { bucket, credentialsFile, profile: name = 'default' }: S3Settings): S3Keys {
  const indirect = ['role_arn', 'sso_session', 'sso_start_url', 'credential_process'].find((key) => profile[key]);
  const { aws_access_key_id: accessKeyId, aws_secret_access_key: secretAccessKey } = profile;
  // Beside a role, the keys are those of another identity.
  if (accessKeyId && secretAccessKey && !profile.role_arn) {
    return { accessKeyId, secretAccessKey, sessionToken: profile.aws_session_token };
  }
  throw new Failure(
    indirect
      ? `The AWS profile "${name}" gets its keys by ${indirect}, which Tidemark does not follow. ` +
          `Set the variables that "aws configure export-credentials --profile ${name} --format env" prints.`
      : `There are no keys for the bucket "${bucket}". Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the ` +
          `environment or in .env, or set AWS_PROFILE to a profile with keys in ${credentialsFile}.`,
  );
}

/** Absent where no server answered. */
export function statusOf(error: unknown): number | undefined {
  return (error as { $metadata?: { httpStatusCode?: number } } | undefined)?.$metadata?.httpStatusCode;
}

/** `doing` is as in "list s3://exports". The SDK's error is not kept as the cause, since it can echo a session token. */
export function s3Failure(error: unknown, doing: string, bucket: Bucket): Failure {
  return error instanceof Failure ? error : new Failure(`Can't ${doing}. ${explained(error, bucket)}`);
}

function explained(error: unknown, { name: bucket, endpoint: server = 'Amazon S3' }: Bucket): string {
  const { name, code } = error as NodeJS.ErrnoException;
  const status = statusOf(error);
  switch (name) {
    case 'NoSuchBucket':
      return `${server} has no bucket "${bucket}". Check its name and the endpoint, or create it.`;
    case 'SignatureDoesNotMatch':
      return `${server} refused the secret key. Check that it belongs to the access key id.`;
    case 'InvalidAccessKeyId':
      return `${server} does not know the access key id. Check it and the endpoint.`;
    case 'ExpiredToken':
    case 'InvalidToken':
      return 'The session token has expired or is wrong. Get new keys.';
    case 'AccessDenied':
      return `${server} denied access. The keys need s3:ListBucket and s3:GetObject to load, and s3:PutObject to publish.`;
    case 'InvalidObjectState':
      return 'It is archived. Restore it, or leave it out of the files to load.';
    case 'AuthorizationHeaderMalformed':
    case 'PermanentRedirect':
      return `The bucket is in another region, or the access key id is malformed. Check both; "region" in the URL sets the first.`;
  }
  const [said] = (messageOf(error) || (code ?? name)).replace(/^@smithy\S+ - /, '').split('\n');
  if (status === undefined) return `${server} gave no answer (${said}). Check the endpoint and the network.`;
  const remedy = status >= 500 || status === 429 ? 'Try again later.' : "Check the address, and that it is S3's.";
  return `${server} answered ${status} (${name}: ${said}). ${remedy}`;
}
