/**
 * `s3://bucket/path?keyword=value`. As in AWS's own tools, nothing in the path is escaped. A secret can land in any
 * part, so no message quotes one.
 */
import { Failure } from '../../../protocol/failure';
import { HIDDEN, parseServerUrl, type Keywords, type UrlSyntax } from '../../common/server-url';
import { normalEndpoint } from '../storage/s3-settings';

export const SECRET_KEYWORDS = ['secret_access_key', 'session_token'];

export const S3_URL: UrlSyntax = {
  keywords: new Set(['endpoint', 'region', 'profile', 'access_key_id', ...SECRET_KEYWORDS]),
  examples: 'endpoint, region, profile, access_key_id or secret_access_key',
  shorthands: new Map(),
};

export interface S3Url {
  bucket: string;
  path: string;
  keywords: Keywords;
}

/** Checks nothing. */
export function splitS3Url(url: string, reveal = (part: string) => part): Omit<S3Url, 'keywords'> & { query: string } {
  const [location = '', ...query] = url.slice(url.indexOf('://') + '://'.length).split('?');
  const [bucket = '', ...path] = reveal(location).split('/');
  return { bucket, path: path.join('/'), query: query.join('?') };
}

/** A part that still holds `HIDDEN` after `reveal` is taken to be right. */
export function parseS3Url(url: string, reveal = (part: string) => part): S3Url {
  const { bucket, path, query } = splitS3Url(url, reveal);
  if (/[:@]/.test(bucket)) {
    throw new Failure(
      'The bucket follows s3:// with no login, host or port. Put the keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and a server in ?endpoint=https://host:port.',
    );
  }
  if (!/^[a-z\d][\w.-]{1,253}[a-z\d]$/i.test(bucket.replaceAll(HIDDEN, 'xxx').slice(0, 255))) {
    throw new Failure("The bucket's name is missing or malformed. Write s3://bucket/folder.");
  }
  if (/&(?:endpoint|region|profile|\w*key\w*|session_token)=/.test(path)) {
    throw new Failure('The first setting follows a "?", as in s3://bucket/folder?region=eu-west-1.');
  }
  const keywords = parseServerUrl(`s3:///?${query}`, S3_URL, reveal);
  const { endpoint, region, profile, access_key_id: id, secret_access_key: secret, session_token: token } = keywords;
  if (endpoint && !endpoint.includes(HIDDEN)) keywords.endpoint = checkedEndpoint(endpoint, 'The endpoint');
  if (region && !region.includes(HIDDEN)) checkedRegion(region, 'The region');
  if ((id ?? secret ?? token) && !(id && secret) && !/(?:^|&)\0/.test(query)) {
    throw new Failure('The URL has only a part of its keys. Give both access_key_id and secret_access_key.');
  }
  if (id && profile && !(id + profile).includes(HIDDEN)) {
    throw new Failure('The URL has both keys and a profile. Remove one of them.');
  }
  return { bucket, path, keywords };
}

export function checkedEndpoint(text: string, what: string): string {
  const endpoint = normalEndpoint(text);
  if (endpoint) return endpoint;
  throw new Failure(`${what} is malformed. Write it as https://host or http://host:port, with no login.`);
}

export function checkedRegion(text: string, what: string): string {
  if (/^[a-z\d]+(?:-[a-z\d]+)*$/i.test(text)) return text;
  throw new Failure(`${what} is malformed. Write a name such as eu-west-1.`);
}
