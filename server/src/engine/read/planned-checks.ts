import type { CatalogObject } from '../../catalog/model/model';
import type { Check } from '../../catalog/model/operations';
import { targetCondition } from '../../catalog/sources/filter-cache';
import { fieldNamed } from '../../catalog/sources/resolve-object';
import { bindFilter } from '../../sql/bind-filter';
import { quoteName } from '../../sql/quote';
import type { FilterValues } from './parameters';

/** A check in the fields' own spelling, with its parameters bound. */
export interface PlannedCheck {
  check: Check;
  /** Of one that looks at a row at a time: the condition that it fails. */
  fails?: string;
  unique?: string[];
}

export function planChecks(object: CatalogObject, parameters: FilterValues): PlannedCheck[] {
  const { metadata, fields } = object;
  return object.checks.map((check) => {
    if (check.kind === 'minRows') return { check };
    if (check.kind === 'condition') {
      const where = targetCondition(check.condition.text);
      const values = new Map([...parameters.builtIn, ...parameters.chosenFor({ where })]);
      return {
        check,
        fails: `not ${bindFilter(
          where,
          values,
          metadata.fields.map(({ name }) => name),
        )}`,
      };
    }
    const names = [
      ...new Set(check.fields.map(({ text }) => fieldNamed(text, metadata, fields)?.metadata.name ?? text)),
    ];
    // IS NULL would also hold for a composite value whose parts are all NULL.
    return check.kind === 'unique'
      ? { check, unique: names }
      : { check, fails: `num_nulls(${names.map(quoteName).join(', ')}) > 0` };
  });
}
