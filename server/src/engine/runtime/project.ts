import { analyseCatalog } from '../../catalog/analyse-catalog';
import { resolveEndpoint } from '../../catalog/connections/resolve-endpoint';
import type { Diagnostic } from '../../catalog/diagnostics/diagnostic';
import type { SourceMetadata } from '../../catalog/metadata/metadata';
import type { Analysis, Catalog } from '../../catalog/model/model';
import { metadataNames, parseCatalog } from '../../catalog/parse-catalog';
import { anyFilterWasRead } from '../../catalog/sources/filter-cache';
import { reportDiagnostic } from '../../catalog/yaml/positions';
import type { Variables } from '../../common/variables';
import type { Endpoint } from '../../db/common/connector';
import { describeEndpoint } from '../../db/registry';
import { readCatalogFiles } from '../../folder/catalog-files';
import { readVariables } from '../../folder/environment';
import { readMetadata } from '../../folder/metadata-store';
import { missingCatalog } from '../../folder/missing-catalog';
import { withSqlFiles } from '../../folder/sql-files';
import { Failure } from '../../protocol/failure';
import type { JobScope } from '../../protocol/jobs';
import { loadFilterParser, withFilterParser } from '../../sql/parse-filter';

/** The connection's name and text of the target that a catalog gets when it names none. */
const DEFAULT_TARGET = { name: 'built-in', text: 'embedded:target' };

export interface CatalogOnDisk extends Awaited<ReturnType<typeof readMetadata>> {
  catalog: Catalog;
}

type ProjectScope = JobScope & { catalog?: CatalogOnDisk; env?: NodeJS.ProcessEnv };

export async function readCatalog(folder: string): Promise<CatalogOnDisk> {
  const files = await readCatalogFiles(folder);
  if (files.length === 0) throw await missingCatalog(folder);
  const catalog = await withSqlFiles(folder, parseCatalog(files));
  return { catalog, ...(await readMetadata(folder, metadataNames(catalog))) };
}

/** A catalog in one environment: what every job that connects starts from. */
export class Project {
  readonly catalog: Catalog;
  readonly environment: string;
  /** From the metadata files, which can lag behind the sources. */
  readonly analysis: Analysis;

  private constructor(
    readonly saved: CatalogOnDisk,
    readonly variables: Variables,
    private readonly scope: JobScope,
  ) {
    this.catalog = saved.catalog;
    this.environment = scope.environment ?? 'default';
    this.analysis = analyseCatalog(saved.catalog, saved.metadata);
  }

  static async open(scope: ProjectScope): Promise<Project> {
    const project = await Project.openAsItIs(scope);
    project.refuseErrors((about) => Object.values(about).every((part) => part === undefined));
    return project;
  }

  /** Also with errors that block every job, of which someone may have to be told. */
  static async openAsItIs(scope: ProjectScope): Promise<Project> {
    const saved = scope.catalog ?? (await readCatalog(scope.folder));
    const variables = await readVariables(scope);
    const project = await withFilterParser(() => new Project(saved, variables, scope));
    // The live source may be of another kind than its metadata says, and its filters are then read anew.
    if (anyFilterWasRead()) await loadFilterParser();
    return project;
  }

  get folder(): string {
    return this.scope.folder;
  }

  analyseWith(live: ReadonlyMap<string, SourceMetadata>): Analysis {
    return analyseCatalog(this.catalog, new Map([...this.saved.metadata, ...live]));
  }

  /** Throws the catalog's errors whose scope `touches` accepts, if there are any. */
  refuseErrors(touches: (scope: Diagnostic['scope']) => boolean): void {
    const errors = this.analysis.diagnostics.filter((found) => found.severity === 'error' && touches(found.scope));
    if (errors.length > 0) throw new Failure(this.describe(errors));
  }

  describe(diagnostics: Diagnostic[]): string {
    return diagnostics
      .map((diagnostic) => reportDiagnostic(this.catalog, diagnostic))
      .map(({ file, line, column, message, code }) => `${file}:${line}:${column}: ${message} [${code}]`)
      .join('\n');
  }

  endpoint(name: string): Endpoint {
    this.refuseErrors((about) => about.connection === name);
    const text = this.catalog.connections.get(name);
    if (text === undefined) {
      const known = [...this.catalog.connections.keys()].join(', ') || 'none';
      throw new Failure(`There is no connection "${name}". Add it under "connections" (defined: ${known}).`);
    }
    return resolveEndpoint(name, text, this.variables, this.scope.folder);
  }

  /** Nothing for one that lacks a variable, or has a mistake. */
  usableEndpoint(name: string): Endpoint | undefined {
    try {
      return this.endpoint(name);
    } catch (error) {
      if (error instanceof Failure) return undefined;
      throw error;
    }
  }

  target(): Endpoint {
    const name = this.catalog.target;
    if (name !== undefined) return this.endpoint(name);
    return resolveEndpoint(DEFAULT_TARGET.name, DEFAULT_TARGET.text, this.variables, this.scope.folder);
  }

  /** Where a job's results are from. */
  get place(): { environment: string; target: string } {
    return { environment: this.environment, target: this.targetLabel() };
  }

  /** Never fails, since a job that does not need the target still names it. */
  targetLabel(): string {
    try {
      return describeEndpoint(this.target());
    } catch {
      return this.catalog.target ?? DEFAULT_TARGET.name;
    }
  }
}
