import type { Comparison } from '../../../protocol/runs';
import type { LoadPlan } from '../../read/plan';
import { stagedRows } from '../../read/stage';
import { cast } from '../../target/casts';
import { columnOf, isPresent, LOADED_AT, ROW_HASH, type Column, type EndColumn } from '../../target/columns';
import type { TargetTable } from '../../target/inspect-table';
import type { Script } from '../../target/script';
import { widen } from '../../target/widen';

/** The staged rows and the stored ones, in types that hold the values of both. */
export interface Sides {
  script: Script;
  plan: LoadPlan;
  table: TargetTable;
  /** The loaded columns, with the types that they arrive in and with those that they are compared in. */
  incoming: Column[];
  columns: Column[];
  /** Those of `columns` that the table has, and the names of the rest. */
  shared: Column[];
  absent: string[];
  /** Each a table or a bracketed query. The stored rows have `xmin`, and Tidemark's own columns, if only as NULL. */
  rows: string;
  stored: string;
  end: EndColumn;
  /** Present where `rows` lacks those that were found the same in the table: the other stored rows, and the counts of all. */
  narrowed?: { stored: string; sourceRows: number; targetRows: number };
  /** Present where changes in the source since the last load are to be left out. */
  unsettled?: Unsettled;
}

export interface Unsettled {
  /** Those of `rows` that have changed. */
  changed: string;
  /** Conditions on the stored row `t`: nothing has written it since the last load, and it may also have left the source. */
  isLoaded: string;
  mayHaveLeft: string;
}

export interface Findings {
  comparison: Comparison;
  /** Sentences on what else fails the object, and on what does not. */
  problems?: string[];
  notes?: string[];
}

const STORED_TOO = { [LOADED_AT]: 'timestamptz', [ROW_HASH]: 'text' };

/** `only` is a condition on the stored row `t`. */
export function alignSides(
  script: Script,
  plan: LoadPlan,
  table: TargetTable,
  incoming: Column[],
  end: EndColumn,
  only = 'true',
): Sides {
  const types = new Map(table.columns.map(({ name, type }) => [name, type]));
  const columns = incoming.map(({ name, type }) => ({ name, type: widen(types.get(name) ?? type, type) }));
  const shared = columns.filter(({ name }) => types.has(name));
  const values = shared.map((column) => {
    const name = columnOf(undefined, column);
    return `${cast(name, types.get(column.name) ?? column.type, column.type, plan.timezone)} as ${name}`;
  });
  const own = Object.entries(STORED_TOO).map(([name, type]) => (types.has(name) ? name : `null::${type} as ${name}`));
  return {
    script,
    plan,
    table,
    incoming,
    columns,
    shared,
    absent: columns.filter(({ name }) => !types.has(name)).map(({ name }) => name),
    rows: stagedRows(plan, incoming, columns),
    stored: `(select ${[...values, ...own, 'xmin'].join(', ')} from ${plan.table} t where ${isPresent(end, 't')} and ${only})`,
    end,
  };
}
