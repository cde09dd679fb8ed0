/** Where files are kept. A format reads its bytes through this, and so works from any storage. */

export interface Storage {
  /** Tells one folder or bucket from another. It holds no secret. */
  identity: string;
  /** Opens no file. With `deep`, those in subfolders too. */
  list(options: { deep: boolean }): Promise<StoredFile[]>;
  close(): void;
}

/** A file as it was when it was listed. */
export interface StoredFile {
  /** From the storage's root, with `/` between its parts. */
  name: string;
  size: number;
  /** Differs after any write, also one that puts the modification time back. */
  stamp: string;
  /** Its bytes as they are stored, up to but not including `end`. Throws a `Failure` that names the file. */
  read(range?: { start: number; end: number }): AsyncIterable<Buffer>;
  /** Throws unless all that was read so far is of the file as it was listed. Cheap enough to call for each chunk. */
  refuseChanged(): Promise<void>;
}
