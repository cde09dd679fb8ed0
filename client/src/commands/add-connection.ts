import * as vscode from 'vscode';
import { AWS_KEY_VARIABLES } from '../../../server/src/protocol/aws-keys';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import type { CatalogChange } from '../../../server/src/protocol/edits';
import { Failure } from '../../../server/src/protocol/failure';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { CONNECTION_KINDS, type ConnectionKind } from '../catalogs/connection-kinds';
import { scopeOf } from '../catalogs/job-scope';
import { unusedVariable } from '../catalogs/secrets';
import { answered, ask, askAll, askForCorrection, nameQuestion } from '../common/ask';
import { notify } from '../common/notify';
import type { Subject } from '../common/subject';
import { counted, withoutIcons } from '../common/wording';
import { requireTrust } from '../engine/trust';
import { confirmSentences, writeDraft } from '../jobs/review-changes';
import type { Services } from '../jobs/services';
import { chooseWorkspaceFolder, createCatalog } from './create-catalog';
import { showFailure } from './register';

const TITLE = 'Add Connection';

type Home = Pick<CatalogSummary, 'folder' | 'files' | 'variables' | 'connections' | 'target'>;

interface Tested {
  text: string;
  password?: string;
  place: string;
  objects: number;
}

/** Writes nothing until the connection has worked and every question is answered. */
export async function addConnection(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const home = await chooseHome(services, subject);
  const { folder } = home;
  const options = { title: TITLE, placeHolder: 'Choose the kind of source or target' };
  const kind = await answered(vscode.window.showQuickPick(CONNECTION_KINDS, options));
  const name = await ask(TITLE, nameQuestion('What the catalog calls it, such as shop or lake.', home.connections));
  const { secretName = 'password' } = kind;
  const variable = unusedVariable(`${name} ${secretName}`, home.variables);
  const { text, password, place, objects } = await askUntilConnected(services, home, kind, {
    title: TITLE,
    name,
    variable,
  });
  const isTarget = kind.canBeTarget && (await askIfTarget(home));

  if (home.files.length === 0) await createCatalog(services, folder);
  const changes: CatalogChange[] = [{ kind: 'key', path: ['connections', name], value: text }];
  if (isTarget) changes.push({ kind: 'key', path: ['target'], value: name });
  await writeDraft(services, { folder, changes, secrets: password === undefined ? {} : { [variable]: password } });

  const secret = ` Its ${secretName} is in secret storage; for the command line, set ${variable} in the environment or in .env.`;
  notify('information', `Added ${name}: ${place}, ${counted(objects, 'object')}.${password ? secret : ''}`, {
    'Add Source': () => vscode.commands.executeCommand('tidemark.addSource', { folder }),
    'Add Another Connection': () => vscode.commands.executeCommand('tidemark.addConnection', { folder }),
  });
}

/** Asks for a connection anew, and keeps its name and the variable of its password. */
export async function changeConnection(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const home = await chooseCatalog(services.server, subject.folder);
  const { folder } = home;
  const name = `${subject.entry?.[1]}`;
  const path = ['connections', name];
  const title = `Change ${name}`;
  const kinds = CONNECTION_KINDS.filter(({ canBeTarget }) => canBeTarget || name !== home.target);
  const kind = await answered(vscode.window.showQuickPick(kinds, { title, placeHolder: 'Choose its kind' }));
  const { values } = await services.server.request('tidemark/entryPage', { folder, changes: [], path });
  const taken = home.variables.filter((each) => !values[0]?.includes(`\${${each}}`));
  const variable = unusedVariable(`${name} ${kind.secretName ?? 'password'}`, taken);
  const { text, password, place } = await askUntilConnected(services, home, kind, { title, name, variable });
  const effect =
    name === home.target
      ? 'Loads go there from now on. If it is another database, the tables in the old one stay as they are.'
      : 'Whatever uses it goes there from now on. If that holds other rows, loads change their tables to match.';
  await confirmSentences(`Point ${name} at ${place}?`, [effect], 'Apply');
  const secrets = password === undefined ? {} : { [variable]: password };
  await writeDraft(services, { folder, changes: [{ kind: 'key', path, value: text }], secrets });
}

async function chooseHome({ server }: Services, subject: Subject): Promise<Home> {
  if ((await server.catalogs()).length > 0) return chooseCatalog(server, subject.folder);
  return { folder: await chooseWorkspaceFolder(), files: [], variables: [], connections: [] };
}

async function askUntilConnected(
  services: Services,
  home: Home,
  kind: ConnectionKind,
  { title, name, variable }: { title: string; name: string; variable: string },
): Promise<Tested> {
  const scope = await scopeOf(services, { ...home, variables: [...home.variables, ...AWS_KEY_VARIABLES] });
  let answers = await askAll(title, kind.questions);
  for (;;) {
    const { text, password } = kind.compose(answers, { reference: `\${${variable}}`, folder: home.folder });
    const secrets = { ...scope.secrets, ...(password !== undefined && { [variable]: password }) };
    try {
      const found = await services.jobs.run(`Testing ${name}`, 'testConnection', { name, text }, { ...scope, secrets });
      return { text, password, ...found };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      showFailure(services.output, error);
      answers = await askForCorrection(title, kind.questions, answers);
    }
  }
}

async function askIfTarget({ target }: Home): Promise<boolean> {
  const current = target === undefined ? 'the built-in embedded database' : withoutIcons(target);
  const items = [
    { label: 'Read from it', detail: `Rows go to ${current}.`, isTarget: false },
    { label: 'Load into it', detail: `It becomes the target, in place of ${current}.`, isTarget: true },
  ];
  const options = { title: `${TITLE}: connected`, placeHolder: 'What is it for?', ignoreFocusOut: true };
  return (await answered(vscode.window.showQuickPick(items, options))).isTarget;
}
