// Packs the .vsix from a copy, since it has other files, another README and a shorter manifest than the npm package.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createVSIX } from '@vscode/vsce';

const CONTENTS = [
  'dist',
  'docs',
  'samples',
  'schemas',
  'syntaxes',
  'media/icon.png',
  'media/tidemark.svg',
  'media/walkthrough',
  'language-configuration.json',
  'LICENSE',
];
const ONLY_FOR_NPM = ['bin', 'files', 'scripts', 'devDependencies', 'peerDependencies', 'peerDependenciesMeta'];
const IMAGE = /^!\[(.*)\]\(\.\.\/(.*)\)\s*/gm;

export async function packExtension({ root, manifest, scratch, file, imagesUrl }) {
  // A sample that was run in place has a .env or a database beside it, and a build that was killed leaves drafts.
  const filter = (path) => !/^\.|\.tmp$/.test(basename(path));
  for (const path of CONTENTS) cpSync(join(root, path), join(scratch, path), { recursive: true, filter });
  const kept = Object.entries(manifest).filter(([key]) => !ONLY_FOR_NPM.includes(key));
  writeFileSync(join(scratch, 'package.json'), JSON.stringify(Object.fromEntries(kept), null, 2));
  writeFileSync(join(scratch, 'README.md'), extensionPage(root, imagesUrl));
  // vsce warns where there is none.
  writeFileSync(join(scratch, '.vscodeignore'), '');
  await createVSIX({ cwd: scratch, packagePath: file, dependencies: false, allowMissingRepository: true });
}

/**
 * VS Code shows an image on this page only from an https:// address, not from the package or a data: URL. So the
 * screenshots stay out unless `imagesUrl` says where the repository's files are served. The walkthrough always has them.
 */
function extensionPage(root, imagesUrl) {
  const page = readFileSync(join(root, 'media', 'extension-page.md'), 'utf8');
  const base = imagesUrl?.replace(/\/$/, '');
  return page.replace(IMAGE, (_, text, path) => (base ? `![${text}](${base}/${path})\n\n` : ''));
}
