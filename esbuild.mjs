// Bundles everything into dist/, so that neither the .vsix nor the npm package needs node_modules.
import { build } from 'esbuild';

const entryPoints = {
  cli: 'server/src/cli/main.ts',
};

await build({
  entryPoints,
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: ['vscode', 'pg-native'],
  logLevel: 'warning',
});
