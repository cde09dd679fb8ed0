/** S3 shows an object only once its last request has succeeded, so a draft needs no name of its own. */
import { createHash } from 'node:crypto';
import { Failure } from '../../../protocol/failure';
import { UnconfirmedUpload, type Upload } from '../../common/upload';
import { openBucket, s3Failure, statusOf, type Bucket } from './s3-client';
import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  PutObjectCommand,
  UploadPartCommand,
} from './s3-sdk';
import { s3Address, type S3Settings } from './s3-settings';

const PART_BYTES = 16 * 1024 * 1024;
const MOST_PARTS = 10_000;
const DISCARD_MS = 5000;
const NEVER_SENT = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN'];

export async function beginS3Upload(settings: S3Settings, signal?: AbortSignal): Promise<Upload> {
  return new S3Upload(await openBucket(settings), settings.path, signal);
}

/** Fills one part while the one before is sent. A file of one part takes a single request. */
class S3Upload implements Upload {
  private filling = Buffer.allocUnsafe(PART_BYTES);
  private spare = Buffer.allocUnsafe(PART_BYTES);
  private filled = 0;
  private sending = Promise.resolve();
  private uploadId: string | undefined;
  private readonly parts: { PartNumber: number; ETag?: string }[] = [];
  private readonly discarded = new AbortController();
  private readonly object: { Bucket: string; Key: string };
  private readonly address: string;

  constructor(
    private readonly bucket: Bucket,
    key: string,
    private readonly signal?: AbortSignal,
  ) {
    this.object = { Bucket: bucket.name, Key: key };
    this.address = s3Address({ bucket: bucket.name, path: key });
  }

  async write(chunk: Buffer): Promise<void> {
    for (let taken = 0; taken < chunk.length;) {
      if (this.filled === PART_BYTES) await this.startPart().catch((error: unknown) => this.fail(error));
      const copied = chunk.copy(this.filling, this.filled, taken);
      this.filled += copied;
      taken += copied;
    }
  }

  async finish(): Promise<void> {
    if (this.uploadId !== undefined) {
      await this.startPart()
        .then(() => this.sending)
        .catch((error: unknown) => this.fail(error));
    }
    this.signal?.throwIfAborted();
    await this.commit().catch((error: unknown) => {
      const { name, code = '' } = error as NodeJS.ErrnoException;
      // A repeated request finds no upload if the first one completed it.
      const isUnknown = statusOf(error) === undefined ? !NEVER_SENT.includes(code) : name === 'NoSuchUpload';
      if (!isUnknown) this.fail(error);
      const cause = this.signal?.aborted ? 'Stopped.' : s3Failure(error, `write ${this.address}`, this.bucket).message;
      throw new UnconfirmedUpload(`${cause} ${this.address} is either as it was or whole. Publish it again.`);
    });
    this.uploadId = undefined;
  }

  async discard(): Promise<void> {
    const { client } = this.bucket;
    this.discarded.abort();
    await this.sending.catch(() => undefined);
    if (this.uploadId !== undefined) {
      const abort = new AbortMultipartUploadCommand({ ...this.object, UploadId: this.uploadId });
      // Parts that stay are no object, and the failure that led here is the one to tell.
      await client.send(abort, { abortSignal: AbortSignal.timeout(DISCARD_MS) }).catch(() => undefined);
      this.uploadId = undefined;
    }
    client.destroy();
  }

  private async startPart(): Promise<void> {
    const { client } = this.bucket;
    await this.sending;
    const PartNumber = this.parts.length + 1;
    if (PartNumber > MOST_PARTS) {
      throw new Failure(`${this.address} would be larger than 156 GiB. Publish the rows in several files.`);
    }
    this.uploadId ??= (await client.send(new CreateMultipartUploadCommand(this.object), this.options())).UploadId;
    if (this.uploadId === undefined) throw new Failure("The server began no upload. Check that the endpoint is S3's.");
    const part = new UploadPartCommand({ ...this.object, ...this.content(), UploadId: this.uploadId, PartNumber });
    this.sending = client.send(part, this.options()).then(({ ETag }) => void this.parts.push({ PartNumber, ETag }));
    // Its failure is met where it is next awaited.
    this.sending.catch(() => undefined);
    [this.filling, this.spare, this.filled] = [this.spare, this.filling, 0];
  }

  private async commit(): Promise<void> {
    const { client } = this.bucket;
    const whole = { ...this.object, UploadId: this.uploadId, MultipartUpload: { Parts: this.parts } };
    const { ETag } = await (this.uploadId === undefined
      ? client.send(new PutObjectCommand({ ...this.object, ...this.content() }), this.options())
      : client.send(new CompleteMultipartUploadCommand(whole), this.options()));
    // Any web server can answer 200.
    if (!ETag) throw new Failure("The server did not confirm the file. Check that the endpoint is S3's.");
  }

  private content(): { Body: Buffer; ContentMD5: string } {
    const Body = this.filling.subarray(0, this.filled);
    return { Body, ContentMD5: createHash('md5').update(Body).digest('base64') };
  }

  private options(): { abortSignal: AbortSignal } {
    return { abortSignal: AbortSignal.any([this.discarded.signal, ...(this.signal ? [this.signal] : [])]) };
  }

  private fail(error: unknown): never {
    this.signal?.throwIfAborted();
    throw s3Failure(error, `write ${this.address}`, this.bucket);
  }
}
