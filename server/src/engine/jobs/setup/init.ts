import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { resolveEndpoint } from '../../../catalog/connections/resolve-endpoint';
import { runQuery } from '../../../db/connect';
import { isCatalogFile } from '../../../folder/catalog-files';
import { makeFolder } from '../../../folder/make-folder';
import { Failure, messageOf } from '../../../protocol/failure';
import type { JobRequests, JobResults } from '../../../protocol/jobs';
import type { JobContext } from '../../runtime/context';

/** Texts by their path in the catalog's folder. */
type Files = Map<string, string>;

/** This code runs from the bundle in dist/, which has samples/ beside it. */
const SAMPLE_FOLDER = join(__dirname, '..', 'samples', 'shop');
const SAMPLE_FILES = [
  'shop.catalog.yaml',
  'tracking.catalog.yaml',
  'sandbox.catalog.yaml',
  'metadata/shop.json',
  'changes.sql',
];
const SAMPLE_DATABASE = join('.tidemark', 'shop');

/** The example comes first, so that keys added at the end of the file do not run into it. */
const STARTER = `# Give a connection and a source, then run \`tidemark load\`. For example:
#
#   connections: # \${NAME} comes from the environment or from .env
#     shop: postgres://reader:\${SHOP_PASSWORD}@localhost/shop
#     lake: postgres://loader:\${LAKE_PASSWORD}@localhost/lake
#   target: lake # with no target, rows go to an embedded database
#   sources:
#     shop:
#       objects:
#         public.orders: { mergeStrategy: incremental, watermark: updated_at }

version: 1
`;

/** Creates a catalog. It never changes a file that is there, and takes back its own if it cannot finish. */
export async function init({ sample }: JobRequests['init'], context: JobContext): Promise<JobResults['init']> {
  const { folder } = context;
  const created: string[] = [];
  try {
    const files = sample ? await sampleFiles() : new Map([['main.catalog.yaml', STARTER]]);
    await refuseIfTaken(folder, [...files.keys(), ...(sample ? [SAMPLE_DATABASE] : [])]);
    await addGitignore(files, context);
    if (sample) {
      await claimFolder(join(folder, SAMPLE_DATABASE));
      created.push(SAMPLE_DATABASE);
      await createSampleDatabase(context);
    }
    for (const [path, text] of files) {
      await makeFolder(dirname(join(folder, path)));
      await writeFile(join(folder, path), text, { flag: 'wx' });
      created.push(path);
    }
    return { folder, files: [...files.keys()] };
  } catch (error) {
    await Promise.allSettled(created.map((path) => rm(join(folder, path), { recursive: true })));
    if (error instanceof Failure) throw error;
    const remedy = 'Choose a folder that you can write to.';
    throw new Failure(`Cannot create a catalog in ${folder}: ${messageOf(error)}. ${remedy}`, { cause: error });
  }
}

async function sampleFiles(): Promise<Files> {
  const files: Files = new Map();
  for (const path of SAMPLE_FILES) files.set(path, await readFile(join(SAMPLE_FOLDER, path), 'utf8'));
  return files;
}

async function refuseIfTaken(folder: string, paths: string[]): Promise<void> {
  await makeFolder(folder);
  // Any catalog file counts, as the new one would be merged with it.
  const catalogFile = (await readdir(folder)).find(isCatalogFile);
  const taken = catalogFile ?? paths.find((path) => existsSync(join(folder, path)));
  if (taken) throw new Failure(`${folder} already holds ${taken}, so nothing was created. Choose another folder.`);
}

async function addGitignore(files: Files, { folder, emit }: JobContext): Promise<void> {
  const path = join(folder, '.gitignore');
  if (!existsSync(path)) {
    files.set('.gitignore', '.env*\n');
  } else if (!/^\/?\.env\.?\*\s*$/m.test(await readFile(path, 'utf8'))) {
    emit({ type: 'notice', message: 'Your .gitignore was left as it is. Add .env* to keep passwords out of git.' });
  }
}

/** Fails if the folder exists, so that of two inits at once, the loser does not take back the winner's database. */
async function claimFolder(path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await mkdir(path, { mode: 0o700 });
}

async function createSampleDatabase({ folder, signal, emit }: JobContext): Promise<void> {
  emit({ type: 'notice', message: 'Creating the shop database. This takes a few seconds.' });
  const sql = await readFile(join(SAMPLE_FOLDER, 'shop.sql'), 'utf8');
  await runQuery(
    resolveEndpoint('shop', 'embedded:shop', () => undefined, folder),
    sql,
    { signal },
  );
}
