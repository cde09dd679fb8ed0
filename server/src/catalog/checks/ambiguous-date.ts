import { ticked } from '../diagnostics/wording';
import type { Catalog } from '../model/model';
import { scalarsOf } from '../yaml/tree';
import type { Findings } from './findings';

const YEAR_LAST = /^(\d\d?)([./-])(\d\d?)\2(\d{4})(?=$|[ T])/;

/** The database reads 01/02/2024 month first without a word, and the filter would take other rows than were meant. */
export function ambiguousDate(catalog: Catalog, findings: Findings): void {
  for (const [name, { value }] of catalog.origins.parameters) {
    for (const node of scalarsOf(value)) {
      const [date = '', first, , second = '', year = ''] = YEAR_LAST.exec(node.text) ?? [];
      if (first === undefined || Number(first) === Number(second)) continue;
      const message = `As a date, ${ticked(node.text)} is read month first. Write the year first, as in 2024-01-31.`;
      const readings = [
        [first, second],
        [second, first],
      ].filter(([month]) => Number(month) <= 12);
      const choices = readings.map((parts) => [year, ...parts.map((part) => part.padStart(2, '0'))].join('-'));
      const facts = { choices, span: { start: 0, end: date.length } };
      findings.atPath(['parameters', name], 'ambiguous-date', node, message, { facts });
    }
  }
}
