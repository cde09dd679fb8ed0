/** The files under a prefix of an S3 bucket. */
import type { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { Failure } from '../../../protocol/failure';
import { withPrefetch } from './prefetched';
import { openBucket, s3Failure, statusOf, type Bucket } from './s3-client';
import { GetObjectCommand, ListObjectsV2Command } from './s3-sdk';
import { folderOf, s3Address, type S3Settings } from './s3-settings';
import type { Storage, StoredFile } from './storage';

/** Before each new request for the rest of a file. Progress starts the list again. */
const PAUSES_MS = [0, 250, 1000];

interface Listed {
  key: string;
  size: number;
  etag: string;
  modified?: Date;
}

export async function openS3Storage(settings: S3Settings, signal?: AbortSignal): Promise<Storage> {
  const bucket = await openBucket(settings);
  const folder = folderOf(settings.path);
  const address = s3Address({ ...settings, path: folder });
  return {
    identity: bucket.endpoint === undefined ? address : `${address}?endpoint=${bucket.endpoint}`,
    async list({ deep }) {
      try {
        const files: StoredFile[] = [];
        for await (const object of objectsUnder(bucket, folder, deep, signal)) {
          // Such a key only marks a folder.
          if (!object.key.endsWith('/')) files.push(storedFile(bucket, object, folder, signal));
        }
        if (files.length === 0 && folder !== settings.path) await refuseFile(bucket, settings, signal);
        return withPrefetch(files);
      } catch (error) {
        signal?.throwIfAborted();
        throw s3Failure(error, `list ${address}`, bucket);
      }
    },
    close: () => bucket.client.destroy(),
  };
}

async function* objectsUnder(
  { client, name }: Bucket,
  prefix: string,
  deep: boolean,
  signal?: AbortSignal,
): AsyncGenerator<Listed> {
  // XML can't carry every character that a key can have.
  const request = { Bucket: name, Prefix: prefix, Delimiter: deep ? undefined : '/', EncodingType: 'url' as const };
  for (let token: string | undefined; ;) {
    const page = await client.send(new ListObjectsV2Command({ ...request, ContinuationToken: token }), {
      abortSignal: signal && AbortSignal.any([signal]),
    });
    const next = page.NextContinuationToken;
    // A short list would pass for files that were removed.
    if (page.IsTruncated === undefined || (page.IsTruncated && (!next || next === token))) {
      throw new Failure(`The server gave no whole list of the bucket "${name}". Check that the endpoint is S3's.`);
    }
    for (const { Key = '', Size = 0, ETag = '', LastModified } of page.Contents ?? []) {
      const key = page.EncodingType === 'url' ? decodeURIComponent(Key.replaceAll('+', ' ')) : Key;
      yield { key, size: Size, etag: ETag, modified: LastModified };
    }
    if (!page.IsTruncated) return;
    token = next;
  }
}

/** A file's address would otherwise look like an empty folder. A policy may allow only the folder to be listed. */
async function refuseFile(bucket: Bucket, settings: S3Settings, signal?: AbortSignal): Promise<void> {
  const first = await objectsUnder(bucket, settings.path, false, signal)
    .next()
    .catch(() => undefined);
  if (first?.done !== false || first.value.key !== settings.path) return;
  throw new Failure(`${s3Address(settings)} is a file. In the connection, name the folder that holds it.`);
}

function storedFile(bucket: Bucket, object: Listed, folder: string, signal?: AbortSignal): StoredFile {
  const { key, size, etag, modified } = object;
  const name = key.slice(folder.length);
  const changed = (): Failure =>
    new Failure(`${name} changed while it was being read. Try again once it is completely written.`);

  async function open(start: number, end: number): Promise<Readable> {
    const range = start === 0 && end === size ? undefined : `bytes=${start}-${end - 1}`;
    const { Body, ETag, ContentLength } = await bucket.client
      .send(new GetObjectCommand({ Bucket: bucket.name, Key: key, IfMatch: etag || undefined, Range: range }), {
        abortSignal: signal && AbortSignal.any([signal]),
      })
      .catch((error: unknown) => {
        signal?.throwIfAborted();
        const isGone = error instanceof Error && error.name === 'NoSuchKey';
        if (isGone) throw new Failure(`${name} was removed while it was being read. Try again.`);
        throw [412, 416].includes(statusOf(error) ?? 0) ? changed() : s3Failure(error, `read ${name}`, bucket);
      });
    const body = Body as Readable;
    // Not every store honours a condition or a range.
    const isListed = ETag?.replaceAll('"', '') === etag.replaceAll('"', '');
    if (isListed && (ContentLength ?? end - start) === end - start) return body;
    body.destroy();
    throw isListed ? new Failure(`The server sent other bytes of ${name} than were asked for.`) : changed();
  }

  return {
    name,
    size,
    stamp: [etag, size, modified?.getTime()].join(),
    async *read(range) {
      const end = Math.min(range?.end ?? size, size);
      let position = range?.start ?? 0;
      for (let failed = 0; position < end; failed++) {
        const body = await open(position, end);
        try {
          for await (const chunk of body as AsyncIterable<Buffer>) {
            position += chunk.length;
            failed = 0;
            yield chunk;
            signal?.throwIfAborted();
          }
          if (position !== end) throw new Error('the answer had the wrong length');
        } catch (error) {
          signal?.throwIfAborted();
          const pause = PAUSES_MS[failed];
          if (pause === undefined || position > end) throw s3Failure(error, `read ${name}`, bucket);
          await setTimeout(pause);
        }
      }
    },
    // Each read is of the listed version, or fails.
    refuseChanged: () => Promise.resolve(),
  };
}
