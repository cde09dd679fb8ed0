import type { Driver } from '../../common/connector';
import { storageDriver } from '../driver';
import { openS3Storage } from '../storage/s3';
import { beginS3Upload } from '../storage/s3-upload';
import type { S3Endpoint } from './settings';

export const driver: Driver<S3Endpoint> = {
  ...storageDriver<S3Endpoint>((endpoint, { signal }) => openS3Storage(endpoint, signal)),
  beginUpload: (endpoint, { signal }) => beginS3Upload(endpoint, signal),
};
