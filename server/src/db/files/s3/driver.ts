import type { Driver } from '../../common/connector';
import { beginS3Upload } from '../storage/s3-upload';
import type { S3Endpoint } from './connector';

export const driver: Driver<S3Endpoint> = {
  openSource: () => Promise.reject(new Error('reader')),
  runQuery: () => Promise.reject(new Error('reader')),
  beginUpload: (endpoint, { signal }) => beginS3Upload(endpoint, signal),
};
