import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createProject, type Project, type Settings } from '../../support/project';
import type { SourceKindFixture } from '../../support/source-fixture';

function pointAtFolder(project: Project) {
  mkdirSync(join(project.folder, 'drops'));
  project.env.SHOP_URL = 'csv:drops';
}

/** A project whose source is the folder `drops`, with these files. */
export async function csvProject(files: Record<string, string>, objects: Record<string, Settings>) {
  const project = await createProject();
  pointAtFolder(project);
  for (const [name, text] of Object.entries(files)) project.write(`drops/${name}`, text);
  project.catalog(objects);
  return project;
}

export const csvSource: SourceKindFixture = {
  enforcesKeys: false,
  async open(project) {
    pointAtFolder(project);
    // A row of nothing but empty fields would be a blank row, and one with a few could be a total.
    project.write(
      'nulls.catalog.yaml',
      'sources: { shop: { defaults: { options: { nullValues: nil, totals: keep } } } }\n',
    );
    const setRows = async ({ name, fields }: { name: string; fields: object }, rows: (string | null)[][] = []) => {
      const lines = [Object.keys(fields), ...rows].map((row) => `${row.map((value) => value ?? 'nil').join()}\n`);
      project.write(`drops/${name}.csv`, lines.join(''));
    };
    return { createTable: setRows, setRows };
  },
};
