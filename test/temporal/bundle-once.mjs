// Loaded into the tests' workers. The first compiles the workflow as usual, and the later ones take its result:
// webpack is most of a worker's start.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isMainThread } from 'node:worker_threads';

const file = process.env.TIDEMARK_TEST_BUNDLE;
// The programs that a batch's steps start are left as they are.
delete process.env.NODE_OPTIONS;
delete process.env.TIDEMARK_TEST_BUNDLE;

if (isMainThread && file) {
  const require = createRequire(import.meta.url);
  const sdk = require('@temporalio/worker');
  const bundleWorkflowCode = async (options) => {
    if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8'));
    const bundle = await sdk.bundleWorkflowCode(options);
    writeFileSync(`${file}.${process.pid}`, JSON.stringify(bundle));
    renameSync(`${file}.${process.pid}`, file);
    return bundle;
  };
  require.cache[require.resolve('@temporalio/worker')].exports = { ...sdk, bundleWorkflowCode };
}
