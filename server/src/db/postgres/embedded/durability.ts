/**
 * Makes a commit survive a power loss. PGlite starts PostgreSQL with fsync off, and its file system ignores the call.
 * With both fixed, PostgreSQL flushes what it would on a server: the log at each commit, and the tables at a checkpoint.
 */
import { fsyncSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Extension, PGlite, PGliteOptions } from '@electric-sql/pglite';
import { flushFolder } from './flush';

interface FileNode {
  mode: number;
}

/** The parts of Emscripten's runtime that its typings leave out. */
interface Runtime {
  FS: { isDir(mode: number): boolean };
  NODEFS: {
    realPath(node: FileNode): string;
    tryFSOperation(operation: () => void): void;
    node_ops: { mknod: (folder: FileNode, name: string, mode: number, device: number) => FileNode };
    stream_ops: { fsync?: (stream: { node: FileNode; nfd: number; isWrite: boolean }) => number };
  };
}

const FSYNC_OFF = '-F';
/** Emscripten's `fdatasync`, which PostgreSQL prefers for its log, does nothing and has no hook. */
const LOG_BY_FSYNC = ['-c', 'wal_sync_method=fsync'];

export function durableOptions(library: typeof PGlite): Pick<PGliteOptions, 'startParams' | 'extensions'> {
  return {
    startParams: [...library.defaultStartParams.filter((it) => it !== FSYNC_OFF), ...LOG_BY_FSYNC],
    extensions: { fsync },
  };
}

/** An extension is PGlite's way to reach the runtime before PostgreSQL starts. */
const fsync: Extension = {
  name: 'fsync',
  setup: (_database, options: { preRun?: unknown[] }) =>
    Promise.resolve({ emscriptenOpts: { ...options, preRun: [...(options.preRun ?? []), passOnFsync] } }),
};

function passOnFsync({ FS, NODEFS }: Runtime): void {
  // A file's name is safe only once its folder is flushed, which PostgreSQL leaves out for a table's files.
  const withNewNames = new Set<string>();
  const { mknod } = NODEFS.node_ops;
  NODEFS.node_ops.mknod = (folder, ...rest) => {
    withNewNames.add(NODEFS.realPath(folder));
    return mknod(folder, ...rest);
  };
  NODEFS.stream_ops.fsync = ({ node, nfd, isWrite }) => {
    const isFolder = FS.isDir(node.mode);
    // For a file that is open for reading, this is only a hint ahead of the real call, and Windows would refuse it.
    if (!isFolder && !isWrite) return 0;
    NODEFS.tryFSOperation(() => {
      const path = NODEFS.realPath(node);
      const folder = isFolder ? path : dirname(path);
      if (!isFolder) fsyncSync(nfd);
      if (withNewNames.delete(folder) || isFolder) flushFolder(folder);
    });
    return 0;
  };
}
