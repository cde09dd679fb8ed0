/** The steps that are more than a command with a selector. */
import { fillPath, pathParameters } from '../../common/path-parameters';
import { variableProblem } from '../../common/variables';
import { parseScript } from '../../sql/parse-filter';
import { destinationProblem, unwritableKind } from '../connections/connection-text';
import type { Scope } from '../diagnostics/diagnostic';
import { ticked } from '../diagnostics/wording';
import type { Catalog } from '../model/model';
import { BUILT_IN_PARAMETERS } from '../schema/schema';
import { readParameters } from '../workspaces/read-workspace';
import { entriesUnder, itemsOf, scalarsOf, valueOf, type Entry } from '../yaml/tree';
import { missingParameter } from './missing-parameter';
import { placeSqlProblems, sqlSyntax } from './sql-syntax';
import type { StepContext } from './step-selector';

export function checkPublishStep(entries: Entry[], { catalog, path, findings }: StepContext): void {
  const scope = (): Scope => ({ batch: path[1] });
  for (const node of scalarsOf(valueOf(entries, 'where'))) sqlSyntax(node, scope, findings);
  for (const node of scalarsOf(valueOf(entries, 'to'))) {
    missingParameter(node, parametersOf(catalog, entries), scope, findings, pathParameters(node.text));
    const problem = destinationProblem(fillPath(node.text, () => 'name'));
    if (problem) findings.atPath(path, 'invalid-value', node, problem);
  }
}

export function checkSqlStep(command: Entry, entries: Entry[], { catalog, path, findings }: StepContext): void {
  const scope = (): Scope => ({ batch: path[1] });
  if (command.key.text === 'sql' && command.value.kind === 'scalar') {
    const { problems, parameters } = parseScript(command.value.text);
    placeSqlProblems(command.value, problems, scope, findings);
    missingParameter(command.value, parametersOf(catalog, entries), scope, findings, parameters);
  }
  const [named] = scalarsOf(valueOf(entries, 'connection'));
  const connection = named?.text ?? catalog.target;
  const reader = [...catalog.sources.values()].find((source) => source.connection === connection);
  const kind = unwritableKind(catalog.connections.get(connection ?? '') ?? '');
  if (reader) {
    const message = `The source ${ticked(reader.name)} reads ${ticked(reader.connection)}, and Tidemark never writes to a source. Name another \`connection\`.`;
    findings.atPath(path, 'source-written', named ?? command.key, message);
  } else if (named && kind) {
    findings.atPath(
      path,
      'invalid-value',
      named,
      `${ticked(named.text)} is a ${kind} connection. A \`sql\` step needs a PostgreSQL or embedded one.`,
    );
  }
}

export function checkRunStep({ value }: Entry, entries: Entry[], { path, findings }: StepContext): void {
  const [program] = value.kind === 'list' ? itemsOf(value) : [];
  if (program?.kind === 'scalar' && program.text.trim() === '') {
    findings.atPath(path, 'invalid-value', program, 'The first item must name a program.');
  }
  for (const node of entriesUnder(entries, 'env').flatMap((entry) => scalarsOf(entry.value))) {
    const problem = variableProblem(node.text);
    if (problem) findings.atPath(path, 'invalid-value', node, problem);
  }
}

function parametersOf({ parameters }: Catalog, entries: Entry[]): Set<string> {
  const names = [...BUILT_IN_PARAMETERS, ...parameters.keys(), ...Object.keys(readParameters(entries) ?? {})];
  return new Set(names.map((name) => name.toLowerCase()));
}
