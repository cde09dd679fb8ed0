import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { createProject, type Project, type Settings } from './project';

/** Makes the project's folder `drops` the source `shop`. */
export function filesCatalog(project: Project, objects: Record<string, Settings | null>): void {
  const connections = { shop: 'files:drops', lake: '${LAKE_URL}' };
  project.write('main.catalog.yaml', stringify({ connections, target: 'lake', sources: { shop: { objects } } }));
}

export async function filesProject(objects: Record<string, Settings | null>): Promise<Project> {
  const project = await createProject();
  mkdirSync(join(project.folder, 'drops'));
  filesCatalog(project, objects);
  return project;
}

/** Each column of a loaded table: its type, and then its values as text in the order of `id`. */
export async function loadedColumns(project: Project, table: string): Promise<Record<string, unknown[]>> {
  const columns = await project.target.query(`
    select attname, format_type(atttypid, atttypmod), quote_ident(attname) from pg_attribute
    where attrelid = 'shop.${table}'::regclass and attnum > 0 and attname !~ '^(id$|_[a-z]+_|_deleted|_file$|_line$)'`);
  const values = columns.map(([, , quoted]) => `${quoted}::text`).join(', ');
  const rows = await project.target.query(`select ${values} from shop.${table} order by id`);
  return Object.fromEntries(columns.map(([name, type], index) => [name, [type, ...rows.map((row) => row[index])]]));
}
