import path from 'node:path';
import { foldPath } from '../../../common/fold-path';

/** Tells one folder of files from another; a change makes the next load read everything. */
export function folderIdentity(folder: string, system = path): string {
  return `csv:${foldPath(folder, system)}`;
}
