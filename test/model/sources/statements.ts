import type { Field, Table } from '../table';
import type { Change } from './source';

export interface Dialect {
  time: string;
  truncate(table: string): string;
  retype(table: string, field: Field): string;
  /** Statements that reach rows by the index on `v`, so that a writer never waits for rows that it does not change. */
  update?(table: string): string;
  delete?(table: string): string;
}

const literal = (value: string | null): string => (value === null ? 'null' : `'${value}'`);

export function statementFor(change: Change, { name, fields, primaryKey }: Table, dialect: Dialect): string {
  const declare = (field: Field): string => `${field.name} ${field.type === 'time' ? dialect.time : field.type}`;
  switch (change.kind) {
    case 'create':
      return `create table ${name} (${fields.map(declare).join(', ')}${primaryKey ? ', primary key (id)' : ''});
        create index ${name}_v on ${name} (v)`;
    case 'drop':
      return `drop table ${name}`;
    case 'truncate':
      return dialect.truncate(name);
    case 'insert':
      return `insert into ${name} (${Object.keys(change.values).join()}) values (${Object.values(change.values).map(literal).join()})`;
    case 'update': {
      const assignments = Object.entries(change.values).map(([field, value]) => `${field} = ${literal(value)}`);
      return `${dialect.update?.(name) ?? `update ${name}`} set ${assignments.join()} where v = '${change.v}'`;
    }
    case 'delete':
      return `${dialect.delete?.(name) ?? `delete from ${name}`} where v = '${change.v}'`;
    case 'add':
      return `alter table ${name} add column ${declare(change.field)} default ${literal(change.value)}`;
    case 'remove':
      return `alter table ${name} drop column ${change.field.name}`;
    case 'rename':
      return `alter table ${name} rename column ${change.from} to ${change.field.name}`;
    case 'retype':
      return dialect.retype(name, change.field);
  }
}
