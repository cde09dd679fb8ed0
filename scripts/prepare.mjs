// Builds after `npm install`, and when npm installs Tidemark from git.
import { existsSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { npm } from './npm.mjs';

const root = join(import.meta.dirname, '..');
const { npm_config_global: isGlobal, npm_config_install_links: copies, npm_config_cache: cache } = process.env;

// npm hands `--global` on to the install that should fetch the build's tools. So that fetches none, and without
// `--install-links` it leaves a link to a temporary clone in place of the package.
if (isGlobal === 'true' && !existsSync(join(root, 'node_modules', 'esbuild'))) {
  if (copies !== 'true' && cache && root.startsWith(resolve(cache) + sep)) {
    console.error('To install Tidemark globally from git, add --install-links: npm install -g --install-links URL');
    process.exit(1);
  }
  npm(['ci', '--global=false', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], root);
}
await import('../esbuild.mjs');
