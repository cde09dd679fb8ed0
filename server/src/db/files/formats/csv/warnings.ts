import type { WantedColumn } from '../format';
import { isMostlyTyped } from './columns';
import type { Place } from './scanner';
import type { Survey } from './survey';

export function warningsOf(place: Place, survey: Survey, wanted: WantedColumn[]): string[] {
  return [...leftOutOf(place, survey), ...straysOf(place, survey, wanted)];
}

function leftOutOf({ name, unit }: Place, { leftOut }: Survey): string[] {
  return (['units', 'totals'] as const).flatMap((kind) => {
    const lines = [...leftOut].flatMap(([line, it]) => (it === kind ? line : []));
    if (lines.length === 0) return [];
    const rows =
      lines.length === 1
        ? `${unit} ${lines[0]} was left out as a row`
        : `${unit} ${lines[0]} and ${lines.length - 1} more were left out as rows`;
    return `${name}, ${rows} of ${kind}. To load such rows, set the option "${kind}" to keep.`;
  });
}

function straysOf(place: Place, { columns }: Survey, wanted: WantedColumn[]): string[] {
  return wanted.flatMap(({ name, targetType, isWithheld }) => {
    const column = columns.find((it) => it.name === name);
    if (!column || column.empty || column.declared || isWithheld) return [];
    if (targetType !== 'text' || !isMostlyTyped(column)) return [];
    const odd = column.all ? column.nullLookalike : column.stray;
    if (!odd) return [];
    return (
      `${place.name}, ${place.unit} ${odd.line}: "${odd.value.slice(0, 80)}" makes the field "${name}" text. ` +
      'If it stands for no value, list it in the option "nullValues"; else give the field a "type".'
    );
  });
}
