import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { listed } from '../catalog/diagnostics/wording';
import { Failure } from '../protocol/failure';
import { isCatalogFile } from './catalog-files';

/** A folder such as the home folder is not searched to its end for the sake of a hint. */
const MAX_NEIGHBOURS = 200;

/** Says why a folder gave no catalog file, and where one is if that is next to it. */
export async function missingCatalog(folder: string): Promise<Failure> {
  const found = await stat(folder).catch(() => undefined);
  if (!found) return new Failure(`There is no folder ${folder}. Name the catalog's folder with -C.`);
  if (!found.isDirectory()) {
    return new Failure(`${folder} is a file, and a catalog is a folder. Give -C ${path.dirname(folder)}.`);
  }
  return new Failure(`There is no *.catalog.yaml file in ${folder}. ${await remedy(folder)}`);
}

async function remedy(folder: string): Promise<string> {
  const names = (await namesIn(folder)).filter((name) => !name.startsWith('.')).sort();
  const misnamed = names.find((name) => /catalog.*\.ya?ml/i.test(name));
  if (misnamed) return `If ${misnamed} is meant, rename it, for example to main.catalog.yaml.`;

  const neighbours = [...names.slice(0, MAX_NEIGHBOURS).map((name) => path.join(folder, name)), path.dirname(folder)];
  const contents = await Promise.all(neighbours.map(namesIn));
  const catalogs = neighbours.filter((_, index) => contents[index]?.some(isCatalogFile));
  if (catalogs.length > 0) return `Tidemark found one in ${listed(catalogs)}; name the folder with -C.`;
  return 'Name the catalog\'s folder with -C, or start one with "tidemark init".';
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}
