/** All that is used of AWS's SDK. It is bundled apart, so only a job that reaches S3 reads it. */
export {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
  UploadPartCommand,
} from '@aws-sdk/client-s3';
export { parseKnownFiles } from '@smithy/core/config';
