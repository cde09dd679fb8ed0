import type { PeerTimeout } from '../../common/peer-timeout';

export interface S3Keys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

/** What a URL and the variables say. A profile of the shared files fills in the rest. */
export interface S3Settings extends PeerTimeout {
  bucket: string;
  /** A connection's folder, or the key of a file to write. */
  path: string;
  endpoint?: string;
  region?: string;
  keys?: S3Keys;
  profile?: string;
  credentialsFile: string;
  configFile: string;
}

export function s3Address({ bucket, path }: Pick<S3Settings, 'bucket' | 'path'>): string {
  return `s3://${bucket}${path && '/'}${path}`;
}

/** With its last `/`, so that `shop` does not take in `shopping`. */
export function folderOf(path: string): string {
  return path === '' || path.endsWith('/') ? path : `${path}/`;
}

/** One spelling for each server. Undefined for what is no plain http or https address. */
export function normalEndpoint(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || /[@?#]/.test(text)) return undefined;
  return url.origin + url.pathname.replace(/\/+$/, '');
}
