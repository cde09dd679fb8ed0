import type { CatalogObject } from '../../catalog/model/model';
import { targetCondition } from '../../catalog/sources/filter-cache';
import { expandVariables } from '../../common/variables';
import type { LoadRequest } from '../../protocol/jobs';
import type { RunTime } from '../../protocol/runs';
import { bindFilter } from '../../sql/bind-filter';
import { MaskSecret } from '../masks/secret';
import type { Project } from '../runtime/project';

export type ParameterValues = Map<string, string | string[]>;

/** Whatever has parameters: an object's filter, a condition, a script or a path. */
type Parameterised = Partial<Record<'where' | 'query', { parameters: { name: string }[] }>>;

export type FilterValues = Pick<Parameters, 'builtIn' | 'chosenFor' | 'givenFor' | 'maskSecret'>;

/** A run's parameter values, by lower-case name. Each is looked up only for a filter that uses it. */
export class Parameters {
  private readonly given: ParameterValues;
  private readonly configured: ParameterValues;
  readonly builtIn: ParameterValues;

  constructor(
    private readonly project: Project,
    given: LoadRequest['parameters'],
    /** The run's start in UTC, or its batch's time. */
    time: string | RunTime,
    /** A workspace's values, which come before the catalog's. */
    private readonly inherited: ParameterValues = new Map(),
  ) {
    this.given = byLowerCaseName(Object.entries(given ?? {}));
    this.configured = byLowerCaseName([...project.catalog.parameters]);
    const startedAt = typeof time === 'string' ? time : inZone(time);
    this.builtIn = new Map([
      ['run_date', startedAt.slice(0, 10)],
      ['run_time', startedAt],
    ]);
  }

  /** Is looked up only for a mask that needs it. */
  readonly maskSecret = (): MaskSecret => MaskSecret.of(this.project);

  /** The text with `$run_date` and `$run_time` filled in. */
  withRunTime(text: string): string {
    return text.replace(/\$(\w+)/g, (written, name: string) => String(this.builtIn.get(name.toLowerCase()) ?? written));
  }

  /** The values that the user chose for the object's filter: those given for this run, else the catalog's. */
  chosenFor(object: Parameterised): ParameterValues {
    return this.lookUp(object, (name) => this.fromCatalog(name));
  }

  /** The names of the filter's parameters that have their value for this run alone. */
  givenFor(object: CatalogObject): string[] {
    return [...this.lookUp(object, () => undefined).keys()];
  }

  /** The same values with their `${NAME}` references left in, to be shown: a variable can hold a secret. */
  asWritten(): FilterValues {
    const written = (name: string): string | string[] | undefined =>
      this.inherited.get(name) ?? this.configured.get(name);
    return {
      builtIn: this.builtIn,
      maskSecret: this.maskSecret,
      chosenFor: (object) => this.lookUp(object, written),
      givenFor: (object) => this.givenFor(object),
    };
  }

  private lookUp(object: Parameterised, otherwise: (name: string) => string | string[] | undefined): ParameterValues {
    const values: ParameterValues = new Map();
    const used = [object.where, object.query].flatMap((text) => text?.parameters ?? []);
    for (const name of new Set(used.map((it) => it.name.toLowerCase()))) {
      const value = this.given.get(name) ?? otherwise(name);
      if (value !== undefined) values.set(name, value);
    }
    return values;
  }

  /** The names given for this run that none of the objects' filters uses, which are most likely misspelt. */
  unusedBy(objects: CatalogObject[]): string[] {
    const conditions = objects.flatMap(({ where, query, checks }) => [
      where,
      query,
      ...checks.map((check) => (check.kind === 'condition' ? targetCondition(check.condition.text) : undefined)),
    ]);
    const used = new Set(
      conditions.flatMap((condition) => condition?.parameters.map(({ name }) => name.toLowerCase()) ?? []),
    );
    return [...this.given.keys()].filter((name) => !used.has(name));
  }

  private fromCatalog(name: string): string | string[] | undefined {
    if (!this.inherited.has(name)) this.project.refuseErrors((about) => about.parameter?.toLowerCase() === name);
    const value = this.inherited.get(name) ?? this.configured.get(name);
    const expand = (text: string): string => expandVariables(text, this.project.variables, `parameter "${name}"`);
    return typeof value === 'string' ? expand(value) : value?.map(expand);
  }
}

/** A query object's text as it runs. */
export function boundQuery({ query }: Pick<CatalogObject, 'query'>, values: FilterValues): string | undefined {
  return query && bindFilter(query, new Map([...values.builtIn, ...values.chosenFor({ query })]), []);
}

/** ISO 8601 with the zone's own wall-clock time and offset. */
function inZone({ at, timezone }: RunTime): string {
  const instant = new Date(at);
  // A process's first format is slow to make.
  if (timezone === 'UTC') return instant.toISOString();
  const zoned = new Intl.DateTimeFormat('en-US', { timeZone: timezone, timeZoneName: 'longOffset' }).format(instant);
  const offset = /[+-]\d\d:\d\d$/.exec(zoned)?.[0] ?? '+00:00';
  if (offset === '+00:00') return instant.toISOString();
  const shift = -Date.parse(`1970-01-01T00:00:00${offset}`);
  return new Date(instant.getTime() + shift).toISOString().replace('Z', offset);
}

function byLowerCaseName(entries: [string, string | string[]][]): ParameterValues {
  return new Map(entries.map(([name, value]) => [name.replace(/^\$|\$$/g, '').toLowerCase(), value]));
}
