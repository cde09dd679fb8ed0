/** Where files are kept. A format reads its bytes through this, and so works from any storage. */

export interface Storage {
  /** Tells one folder or bucket from another. It holds no secret. */
  identity: string;
  /** Opens no file. With `deep`, those in subfolders too; it may pass over the folders that `enters` refuses. */
  list(options: { deep: boolean; enters?: (folder: string) => boolean }): Promise<StoredFile[]>;
  close(): void;
}

/** A file as it was when it was listed. */
export interface StoredFile {
  /** From the storage's root, with `/` between its parts. */
  name: string;
  size: number;
  /** Differs after any write, also one that puts the modification time back. */
  stamp: string;
  /** It was written so lately that another write could leave its stamp the same. */
  isFresh?: boolean;
  /** Its bytes as they are stored, up to but not including `end`. Throws a `Failure` that names the file. */
  read(range?: { start: number; end: number }): AsyncIterable<Buffer>;
  /** Says that it is about to be read, where each request takes long. */
  prefetch?(): void;
  /** Throws unless all that was read so far is of the file as it was listed. Cheap enough to call for each chunk. */
  refuseChanged(): Promise<void>;
}

/** Hidden files and folders, and the lock files of office programs. */
export function isIgnored(name: string): boolean {
  return name.startsWith('.') || name.startsWith('~$');
}
