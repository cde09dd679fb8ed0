import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createProject, type Project, type Settings } from '../../support/project';

export function deliver({ folder }: Project, files: Record<string, string | Buffer>): void {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, 'drops', name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}

/** A project whose source is `files:drops`, with these files. */
export async function filesProject(files: Record<string, string | Buffer>, objects: Record<string, Settings>) {
  const project = await createProject();
  project.env.SHOP_URL = 'files:drops';
  deliver(project, files);
  project.catalog(objects);
  return project;
}
