import type { FieldProfile, Profile } from '../../../server/src/protocol/levels';
import { barChart } from '../shared/bar-chart';
import { element } from '../shared/dom';

type Figure = [name: string, text: string | null | undefined];

const TOP_VALUES = 6;

export function fieldCard(profile: Profile, field: FieldProfile): HTMLElement {
  const heading = element('h2', {}, field.name, element('span', { className: 'muted code' }, field.type));
  const top = field.top.slice(0, TOP_VALUES).map(({ value, count }): Figure => [value, counted(profile, count)]);
  return element(
    'section',
    { className: 'field', ariaLabel: field.name },
    heading,
    part(profile.exact ? 'Figures' : 'Figures (estimated)', list('figures', figures(profile, field))),
    part('Top values', top.length > 0 ? list('top', top) : element('span', { className: 'muted' }, 'None stands out')),
    part(field.lengths ? 'Histogram of lengths' : 'Histogram', histogram(profile, field)),
  );
}

function counted({ exact }: Profile, count: number): string {
  return `${exact ? '' : '~'}${count.toLocaleString()}`;
}

/** For a computed figure alone: a stored value is shown as it is. */
function rounded(value: string | number | null | undefined): string | undefined {
  if (value === null || value === undefined) return undefined;
  const number = Number(value);
  if (!Number.isFinite(number) || Math.abs(number) > Number.MAX_SAFE_INTEGER) return String(value);
  return number.toLocaleString(
    undefined,
    Math.abs(number) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 },
  );
}

function figures(profile: Profile, { nulls, distinct, min, max, mean, deviation, lengths }: FieldProfile): Figure[] {
  const share = nulls > 0 ? ` (${rounded((100 * nulls) / profile.rows)}%)` : '';
  return [
    ['NULLs', counted(profile, nulls) + share],
    ['Distinct', counted(profile, distinct)],
    ['Min', min],
    ['Max', max],
    ['Mean', rounded(mean)],
    ['Deviation', rounded(deviation)],
    ['Length', lengths && `${lengths.min} to ${lengths.max}, mean ${rounded(lengths.mean)}`],
  ];
}

function list(className: string, entries: Figure[]): HTMLElement {
  const cell = (tag: 'dt' | 'dd', text: string): HTMLElement =>
    text === '' ? element(tag, { className: 'null' }, 'empty') : element(tag, { title: text }, text);
  const cells = entries.flatMap(([name, text]) =>
    typeof text === 'string' ? [cell('dt', name), cell('dd', text)] : [],
  );
  return element('dl', { className }, ...cells);
}

function histogram(profile: Profile, { name, histogram: buckets }: FieldProfile): HTMLElement | undefined {
  const [first, last] = [buckets[0], buckets.at(-1)];
  if (!first || !last) return undefined;
  const bars = buckets.map(({ from, to, count }) => ({
    value: count,
    label: `${from === to ? from : `${from} to ${to}`}: ${counted(profile, count)}`,
  }));
  return barChart({ label: `Histogram of ${name}`, bars, from: first.from, to: last.to });
}

function part(title: string, content: HTMLElement | undefined): HTMLElement {
  return element('div', {}, content && element('h3', { className: 'muted' }, title), content);
}
