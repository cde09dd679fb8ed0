import { AWS_KEY_VARIABLES } from '../../../protocol/aws-keys';
import { Failure } from '../../../protocol/failure';
import type { Connector } from '../../common/connector';
import { HIDDEN } from '../../common/server-url';
import { OF_FILES } from '../connector';
import { s3Address } from '../storage/s3-settings';
import { connectionSettings, fileSettings, type S3Endpoint } from './settings';
import { parseS3Url, S3_URL, SECRET_KEYWORDS } from './url';

export const s3: Connector<S3Endpoint> = {
  kind: 's3',
  prefixes: ['s3://'],
  example: 's3://BUCKET/FOLDER',
  url: S3_URL,
  variables: AWS_KEY_VARIABLES,
  ...OF_FILES,
  check: (text) => void parseS3Url(text),
  resolve: connectionSettings,
  address: (at) => s3Address(at) + (at.endpoint ? `?endpoint=${at.endpoint}` : ''),
  destination: {
    check(text) {
      const { path, keywords } = parseS3Url(text);
      if (SECRET_KEYWORDS.some((keyword) => keywords[keyword]?.replaceAll(HIDDEN, ''))) {
        throw new Failure("A secret can't be written in it. Set AWS_SECRET_ACCESS_KEY, or write ${NAME} in its place.");
      }
      if (path.split('/').some((part) => /^\.{0,2}$/.test(part))) {
        throw new Failure('Write s3://bucket/folder/name.csv, with no part that is empty, "." or "..".');
      }
    },
    resolve: fileSettings,
    name: s3Address,
  },
  driver: async () => (await import('./driver.js')).driver,
};
