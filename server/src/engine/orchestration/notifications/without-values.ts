/**
 * What leaves for other systems holds no row's value. A message can quote one in many ways, a database's too, so it is
 * cut where anything begins that is not known to be a name.
 */
import { describeCheck } from '../../../catalog/model/operations';
import { parseName, partText } from '../../../common/name-pattern';
import type { ObjectReport, RunReport } from '../../../protocol/runs';
import type { Project } from '../../runtime/project';

const CUT = '…';

/** A catalog's diagnostic, and a failure to connect. */
const HAS_NO_ROWS = /^(?:[^\s:]+\.ya?ml:\d+:\d+: |Connection "[^"]*" (?:could not connect|was lost))/;

/** A server's own words, as opposed to what a trigger or a function raises. */
const SERVER_WORDS =
  /^Connection "[^"]*": (?=permission denied|must be owner|relation|column|schema|function|operator|syntax error|deadlock|canceling|could not|cannot|out of|invalid input|value too long|duplicate key|null value|new row|division by|numeric field|\w+ command denied|access denied|unknown column|lock wait)/i;

const MAY_BEGIN_VALUE = /"([^"]*)"|`([^`]*)`|["`([{]|(?<![\p{L}\p{N}])'|:\s|\d{4}-\d\d|\bwatermark\b[^.]*?(?=-?\d)/gu;

export function runWithoutValues(run: RunReport, project: Project): RunReport {
  const cut = valueCutter(
    project,
    run.objects.map(({ name }) => name),
  );
  const objects = run.objects.map((object): ObjectReport => {
    const { preview, masked, statements, filter, output, error, warnings, comparison, checks, failure, ...rest } =
      object;
    return {
      ...rest,
      error: error && cut(error),
      warnings: warnings.map(cut),
      ...(failure && failure.code !== 'unconfirmed-merge' && { failure }),
      ...(comparison && { comparison: { ...comparison, differences: [] } }),
      ...(checks && { checks: checks.map((check) => ({ ...check, keys: [] })) }),
    };
  });
  return { ...run, error: run.error && cut(run.error), objects, progress: undefined };
}

/** `more` are names that the catalog's files may not have. */
export function valueCutter(project: Project, more: string[]): (text: string) => string {
  let known: Set<string> | undefined;
  return (text) => {
    const names = (known ??= namesOf(project, more));
    const lines: string[] = [];
    let wasCut = false;
    for (const line of text.split('\n')) {
      const lead = leadOf(line, names);
      // A value can have lines of its own.
      if (wasCut && lead === '') continue;
      const rest = line.slice(lead.length);
      const end = safeLength(rest, names);
      wasCut = end < rest.length;
      lines.push(wasCut ? `${lead}${rest.slice(0, end).trimEnd()} ${CUT}` : line);
    }
    return lines.join('\n');
  };
}

/** The names of the step and the object that a line is about. */
function leadOf(line: string, names: Set<string>): string {
  const [lead, name = ''] = /^(.+?): /.exec(line) ?? [];
  return lead !== undefined && names.has(name) ? lead + leadOf(line.slice(lead.length), names) : '';
}

function safeLength(line: string, names: Set<string>): number {
  if (HAS_NO_ROWS.test(line)) return line.length;
  const start = SERVER_WORDS.exec(line)?.[0].length ?? 0;
  const first = [...line.slice(start).matchAll(MAY_BEGIN_VALUE)].find(
    ([, quoted, ticked]) => !names.has(quoted ?? ticked ?? '\0'),
  );
  return first ? start + first.index : line.length;
}

function namesOf({ catalog, analysis }: Project, more: string[]): Set<string> {
  const objects = [...analysis.objects.values()].flat();
  const steps = [...catalog.batches.values()].flatMap((batch) => batch.steps.map((step, at) => ({ ...step, at })));
  const full = [
    ...more,
    ...objects.map(({ name }) => name),
    ...[...analysis.replications.values()].flatMap(({ tables }) => tables.map(({ name }) => name)),
  ];
  return new Set([
    ...[catalog.connections, catalog.sources, catalog.batches, catalog.workspaces, catalog.replications].flatMap(
      (named) => [...named.keys()],
    ),
    ...full.flatMap((name) => [name, ...(parseName(name) ?? []).map(partText)]),
    ...objects.flatMap(({ table, source, fields, checks }) => [
      table,
      source.schema,
      ...fields.map(({ metadata }) => metadata.name),
      ...checks.map(describeCheck),
    ]),
    ...steps.flatMap((step) => [
      `${step.at + 1}. ${step.label}`,
      ...(step.kind === 'run' ? step.request.command.slice(0, 1) : []),
    ]),
  ]);
}
