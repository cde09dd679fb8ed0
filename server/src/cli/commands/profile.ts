import type { Command } from 'commander';
import type { FieldProfile, LevelResults, Profile } from '../../protocol/levels';
import type { Output } from '../display/output';
import { printFacts, printTable } from '../display/table';
import { counted, grouped } from '../display/text';
import { perform } from '../invocation/perform';
import type { Terminal } from '../invocation/terminal';

const BARS = '▁▂▃▄▅▆▇█';
const WIDEST_VALUE = 29;
const TOP_SHOWN = 3;

export function addProfile(program: Command): void {
  program
    .command('profile')
    .description("show each field's nulls, distinct values, range, top values and histogram")
    .argument('<object>', 'shop.orders or shop.public.orders')
    .option('--exact', 'read every row now, instead of showing what the last load found')
    .action((object: string, { exact }: { exact?: boolean }, command: Command) =>
      perform(command, { kind: 'profile', request: { object, exact }, show: showProfile }),
    );
}

function showProfile({ name, profile, environment, target }: LevelResults['profile'], { stdout }: Terminal): void {
  if (!profile) return stdout.print(`${name} has no profile in ${target}.`);
  printFacts(stdout, {
    Object: name,
    Rows: `${profile.rowsEstimated ? '~' : ''}${grouped(profile.rows)}`,
    Figures: profile.exact ? 'exact' : `estimated (~) from ${counted(profile.sampledRows, 'row')}; --exact reads all`,
    Rejected: grouped(profile.rejected),
    Taken: profile.takenAt,
    Environment: environment,
    Target: target,
  });
  stdout.print();
  printFields(stdout, profile);
}

function printFields(stdout: Output, { fields, exact }: Profile): void {
  const count = (rows: number): string => `${exact ? '' : '~'}${grouped(rows)}`;
  const counts = ['nulls', 'distinct'].map((title) => ({ title, alignRight: true }));
  printTable(
    stdout,
    [{ title: 'field' }, { title: 'type' }, ...counts, { title: 'min' }, { title: 'max' }],
    fields.map((it) => [it.name, it.type, count(it.nulls), count(it.distinct), short(it.min), short(it.max)]),
  );
  stdout.print();
  const top = (field: FieldProfile): string =>
    field.top
      .filter((it) => it.count > 1)
      .slice(0, TOP_SHOWN)
      .map((it) => `${short(it.value)} (${count(it.count)})`)
      .join(', ');
  printTable(
    stdout,
    ['field', 'spread', 'histogram', 'most repeated'].map((title) => ({ title })),
    fields.map((field) => [field.name, spread(field), bars(field), top(field)]),
  );
}

function spread({ mean, deviation, lengths }: FieldProfile): string {
  if (lengths) return `length ${lengths.min} to ${lengths.max}, mean ${rounded(String(lengths.mean))}`;
  if (!mean) return '';
  return `mean ${rounded(mean)}${deviation ? `, deviation ${rounded(deviation)}` : ''}`;
}

/** Keeps three decimals after any leading zeros, as text: the number may not fit a float. */
function rounded(number: string): string {
  return number.replace(/(\.0*\d{3})\d+/, '$1');
}

function bars({ histogram }: FieldProfile): string {
  const tallest = Math.max(...histogram.map(({ count }) => count));
  return histogram.map(({ count }) => BARS[Math.ceil((count / tallest) * BARS.length) - 1] ?? ' ').join('');
}

function short(value: string | null): string {
  if (value === '') return "''";
  const characters = Array.from(value ?? '');
  return characters.length > WIDEST_VALUE ? `${characters.slice(0, WIDEST_VALUE - 1).join('')}…` : (value ?? '');
}
