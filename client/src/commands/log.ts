import * as vscode from 'vscode';
import { Failure } from '../../../server/src/protocol/failure';
import type { LogReport } from '../../../server/src/protocol/operations';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { answered } from '../common/ask';
import { notify } from '../common/notify';
import { selectorsOf, type Subject } from '../common/subject';
import { listed, withoutIcons } from '../common/wording';
import { prepareScope } from '../jobs/prepare-scope';
import type { Services } from '../jobs/services';

const AS_ANOTHER = 'Run as Another Connection...';
const WORDS = {
  logSetup: { verb: 'Set up', button: 'Set Up', doing: 'Setting up the log', done: 'is set up' },
  logDrop: { verb: 'Drop', button: 'Drop', doing: 'Dropping the log', done: 'is dropped' },
};

export function setUpLog(services: Services, subject: Subject): Promise<void> {
  return changeLog(services, subject, 'logSetup');
}

export function dropLog(services: Services, subject: Subject): Promise<void> {
  return changeLog(services, subject, 'logDrop');
}

/** Nothing is written to the source until the user has seen the SQL. */
async function changeLog(services: Services, subject: Subject, kind: keyof typeof WORDS): Promise<void> {
  const { verb, button, doing, done } = WORDS[kind];
  const scope = await prepareScope(services, subject.folder);
  const catalog = await chooseCatalog(services.server, scope.folder);
  const names = catalog.sources.map((it) => it.name);
  const name = subject.parts[0]?.source ?? (await pick(names, 'source'));
  const [source = name] = selectorsOf({ parts: [{ source: name }] }, catalog);
  const found = await services.jobs.run('Asking the source', kind, { source }, scope);
  refuseUnmet(found);

  let connection: string | undefined;
  if (found.statements.length > 0) {
    const options = { modal: true, detail: detailOf(found) };
    const choice = await answered(
      vscode.window.showWarningMessage(`${verb} the log of ${name}?`, options, button, AS_ANOTHER),
    );
    if (choice === AS_ANOTHER) connection = await pick(catalog.connections, 'connection');
  }
  refuseUnmet(await services.jobs.run(doing, kind, { source, connection, yes: true }, scope));
  const load = (): unknown => vscode.commands.executeCommand('tidemark.load', { folder: scope.folder, source: name });
  notify('information', `The log of ${name} ${done}.`, kind === 'logSetup' ? { Load: load } : {});
}

async function pick(names: string[], what: string): Promise<string> {
  const [first] = names;
  if (first === undefined) throw new Failure(`The catalog has no ${what}. Add one first.`);
  if (names.length === 1) return first;
  const items = names.map((name) => ({ label: withoutIcons(name), name }));
  return (await answered(vscode.window.showQuickPick(items, { placeHolder: `Choose a ${what}` }))).name;
}

function refuseUnmet({ needs }: LogReport): void {
  const problems = needs.flatMap(({ problem }) => problem ?? []);
  if (problems.length > 0) throw new Failure(['Nothing was created.', ...problems].join(' '));
}

function detailOf({ needs, statements, notes, connection, environment, target }: LogReport): string {
  const met = listed(
    needs.map(({ need }) => `Met: ${need}`),
    'need',
  );
  const sql = [`This runs on ${connection}:`, ...statements.map((statement) => `${statement};`)];
  const parts = [met, sql, notes, [`Environment ${environment}, target ${target}.`]];
  return parts.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}
