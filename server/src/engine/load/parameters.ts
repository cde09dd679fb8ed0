import type { CatalogObject } from '../../catalog/model';
import { expandVariables } from '../../catalog/variables';
import type { LoadRequest } from '../../protocol/jobs';
import type { Project } from '../project';

export type ParameterValues = Map<string, string | string[]>;

/** A run's parameter values, by lower-case name. Each is looked up only for a filter that uses it. */
export class Parameters {
  private readonly given: ParameterValues;
  private readonly configured: ParameterValues;
  readonly builtIn: ParameterValues;

  constructor(
    private readonly project: Project,
    given: LoadRequest['parameters'],
    startedAt: string,
  ) {
    this.given = byLowerCaseName(Object.entries(given ?? {}));
    this.configured = byLowerCaseName([...project.catalog.parameters]);
    this.builtIn = new Map([
      ['run_date', startedAt.slice(0, 10)],
      ['run_time', startedAt],
    ]);
  }

  /** The values that the user chose for the object's filter: those given for this run, else the catalog's. */
  chosenFor(object: CatalogObject): ParameterValues {
    const values: ParameterValues = new Map();
    for (const name of new Set(object.where?.parameters.map((used) => used.name.toLowerCase()))) {
      const value = this.given.get(name) ?? this.fromCatalog(name);
      if (value !== undefined) values.set(name, value);
    }
    return values;
  }

  /** The names given for this run that none of the objects' filters uses, which are most likely misspelt. */
  unusedBy(objects: CatalogObject[]): string[] {
    const used = new Set(objects.flatMap((object) => object.where?.parameters.map((p) => p.name.toLowerCase()) ?? []));
    return [...this.given.keys()].filter((name) => !used.has(name));
  }

  private fromCatalog(name: string): string | string[] | undefined {
    this.project.refuseErrors((about) => about.parameter?.toLowerCase() === name);
    const value = this.configured.get(name);
    const expand = (text: string): string => expandVariables(text, this.project.variables, `parameter "${name}"`);
    return typeof value === 'string' ? expand(value) : value?.map(expand);
  }
}

function byLowerCaseName(entries: [string, string | string[]][]): ParameterValues {
  return new Map(entries.map(([name, value]) => [name.replace(/^\$|\$$/g, '').toLowerCase(), value]));
}
