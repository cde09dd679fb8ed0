// Builds, then writes the extension's .vsix and the command line's npm tarball into the repository's root.
// `--out FILE` writes only the one that FILE's ending names. `--images-url URL` is explained in pack-extension.mjs.
// `--no-build` packs what is in dist/.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, extname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { npm } from './npm.mjs';
import { packExtension } from './pack-extension.mjs';

const root = join(import.meta.dirname, '..');
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const packers = { '.vsix': packExtension, '.tgz': packCommandLine };

/** `files` in package.json says what goes in, as it does for an install from git. */
function packCommandLine({ scratch, file }) {
  npm(['pack', '--ignore-scripts', '--loglevel=warn', '--pack-destination', scratch], root);
  copyFileSync(join(scratch, readdirSync(scratch)[0]), file);
}

function readOptions() {
  try {
    const options = { out: { type: 'string' }, 'images-url': { type: 'string' }, 'no-build': { type: 'boolean' } };
    const { out, 'images-url': imagesUrl, 'no-build': isBuilt } = parseArgs({ options }).values;
    if (out !== undefined && !packers[extname(out)]) throw new Error('The file after --out must end in .vsix or .tgz.');
    if (imagesUrl?.startsWith('https://') === false) throw new Error('VS Code needs an https:// URL for images.');
    const usual = Object.keys(packers).map((ending) => join(root, `${manifest.name}-${manifest.version}${ending}`));
    return { files: out ? [resolve(process.env.INIT_CWD ?? '.', out)] : usual, imagesUrl, isBuilt };
  } catch (error) {
    console.error(`${error.message}\nUsage: npm run package -- [--out FILE] [--images-url URL] [--no-build]`);
    process.exit(2);
  }
}

const { files, imagesUrl, isBuilt } = readOptions();
if (!isBuilt) execFileSync(process.execPath, [join(root, 'esbuild.mjs')], { stdio: 'inherit' });
for (const file of files) {
  const scratch = mkdtempSync(join(tmpdir(), 'tidemark-package-'));
  try {
    mkdirSync(dirname(file), { recursive: true });
    await packers[extname(file)]({ root, manifest, scratch, file, imagesUrl });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  console.log(`${file} (${(statSync(file).size / 1e6).toFixed(1)} MB)`);
}
