/** Bundled in place of the SDK's own search for keys, which ends at a cloud's metadata address. */
export function defaultProvider(): never {
  throw new Error('An S3 client was made without keys.');
}
