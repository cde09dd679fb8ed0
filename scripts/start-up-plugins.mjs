// esbuild plugins that keep a command from loading what it does not use.
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** Each takes milliseconds to load, and is imported by files that seldom call it. */
const SLOW_BUILT_INS = /^(node:)?(child_process|crypto|dns|tls|worker_threads|zlib)$/;

/** Loads those of Node's modules when one of their members is first read. */
export const lazyBuiltIns = {
  name: 'lazy-built-ins',
  setup(build) {
    build.onResolve({ filter: SLOW_BUILT_INS }, ({ path, namespace }) =>
      namespace === 'lazy' ? { path, external: true } : { path: path.replace(/^(node:)?/, 'node:'), namespace: 'lazy' },
    );
    build.onLoad({ filter: /^/, namespace: 'lazy' }, ({ path }) => ({
      contents: `let loaded;
        for (const key of ${JSON.stringify(Object.keys(require(path)))}) {
          Object.defineProperty(exports, key, { enumerable: true, get: () => (loaded ??= require('${path}'))[key] });
        }`,
    }));
  },
};

/** Where there is no `navigator`, as in Node 20, pg asks `Response` which runtime it is in. That loads all of `fetch`. */
export const pgOnNode = {
  name: 'pg-on-node',
  setup(build) {
    build.onLoad({ filter: /node_modules[\\/]pg[\\/]lib[\\/]stream\.js$/ }, async ({ path }) => ({
      contents: `const navigator = { userAgent: 'Node.js' };\n${await readFile(path, 'utf8')}`,
    }));
  },
};

/** Leaves out the imports that `parts` maps to bundles of their own. Those share no state with their importer. */
export function separately(parts) {
  return {
    name: 'separately',
    setup(build) {
      for (const [name, filter] of Object.entries(parts)) {
        build.onResolve({ filter }, () => ({ path: `./${name}.js`, external: true }));
      }
    },
  };
}
