import { readdir, readFile, rm } from 'node:fs/promises';
import { basename, join, resolve, sep } from 'node:path';
import { noticesFor, packageFolderOf } from './notices.mjs';
import { replaceFile } from './replace-file.mjs';

/** The folder that a build fills. It remembers what went in, and from which packages. */
export class Dist {
  #root;
  #written = new Set();
  #packages = new Set();

  constructor(root) {
    this.#root = root;
    this.folder = join(root, 'dist');
  }

  async write(name, bytes, mode) {
    const path = resolve(this.folder, name);
    this.#written.add(path);
    await replaceFile(path, bytes, mode);
  }

  /** Takes a package's file as it is. */
  async copy(file, name = basename(file)) {
    this.credit(file);
    await this.write(name, await readFile(resolve(this.#root, file)));
  }

  /** Notes that some of this file is in the build. */
  credit(file) {
    const folder = packageFolderOf(file);
    if (folder) this.#packages.add(resolve(this.#root, folder));
  }

  /** Ends a whole build: writes the notices, and removes what earlier builds left. */
  async finish() {
    await this.write('THIRD-PARTY-NOTICES.txt', Buffer.from(noticesFor([...this.#packages])));
    const isCurrent = (path) => [...this.#written].some((file) => file === path || file.startsWith(path + sep));
    for (const name of await readdir(this.folder, { recursive: true })) {
      const path = join(this.folder, name);
      // A draft may be that of a build beside this one.
      if (!isCurrent(path) && !name.endsWith('.tmp')) await rm(path, { recursive: true, force: true });
    }
  }
}
