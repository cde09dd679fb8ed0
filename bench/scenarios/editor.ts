import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { LANGUAGE_ID } from '../../server/src/protocol/catalogs';
import { EditorSession, type ServerProgram } from '../editor-session';
import { writeLargeCatalog, type LargeCatalog } from '../large-catalog';
import { CLI, secondsOf } from '../processes';
import type { Contender, Scenario } from '../scenario';

const OBJECTS = 2000;
const GROWTH = 10;
const WARM_UPS = 2;
const KEY = '        mergeStrategy: ';
const SCHEMA = pathToFileURL(join(__dirname, '..', '..', 'schemas', 'catalog.schema.json')).href;

const TIDEMARK = { name: 'tidemark', args: [CLI, 'lsp', '--stdio'], languageId: LANGUAGE_ID, settings: {} };
const PEER = {
  name: 'yaml server',
  args: [require.resolve('yaml-language-server/bin/yaml-language-server'), '--stdio'],
  languageId: 'yaml',
  settings: {
    yaml: {
      validate: true,
      completion: true,
      schemas: { [SCHEMA]: '*.catalog.yaml' },
      schemaStore: { enable: false },
      kubernetesCRDStore: { enable: false },
    },
  },
};

/** Makes an edit that `turn` sets apart from all earlier ones, and answers with the seconds that count. */
type Keystroke = (session: EditorSession, line: number, turn: number) => Promise<number>;

const misspell: Keystroke = (session, line, turn) =>
  secondsOf(() =>
    Promise.all([
      session.diagnosed((found) => found.length > 0 && found.every(({ range }) => range.start.line === line)),
      session.rewriteLine(`        mergeStrategy${turn}: incremental`),
    ]),
  );

const complete: Keystroke = async (session, line, turn) => {
  const settled = session.diagnosed((found) => found.some(({ range }) => range.start.line === line));
  const seconds = await secondsOf(async () => {
    await session.rewriteLine(`${KEY}inc # ${turn}`);
    assert.ok((await session.complete(KEY.length + 3)).includes('incremental'), '`incremental` was not offered');
  });
  await settled;
  return seconds;
};

async function contender(program: ServerProgram, catalog: LargeCatalog, keystroke: Keystroke): Promise<Contender> {
  const session = new EditorSession(program, catalog);
  process.once('exit', () => session.close());
  let turn = 0;
  const run: Contender['run'] = async () => {
    const seconds = await keystroke(session, catalog.line, turn++);
    await Promise.all([session.diagnosed((found) => found.length === 0), session.rewriteLine(`${KEY}incremental`)]);
    return { seconds };
  };
  await session.open();
  // The peer fetches its settings after it starts, and knows the schema only once it has marked a wrong key.
  await misspell(session, catalog.line, 0);
  turn++;
  while (turn <= WARM_UPS) await run();
  return { name: program.name, run, close: () => session.close() };
}

function scenario(name: string, what: string, ratio: number, keystroke: Keystroke): Scenario {
  return {
    name,
    description: `${what}, in one file of ${OBJECTS.toLocaleString('en')} objects`,
    goals: { ratio },
    async prepare({ folder }) {
      const catalog = await writeLargeCatalog(folder, OBJECTS);
      const larger = await writeLargeCatalog(folder, OBJECTS * GROWTH);
      return {
        tidemark: await contender(TIDEMARK, catalog, keystroke),
        peer: await contender(PEER, catalog, keystroke),
        larger: { ...(await contender(TIDEMARK, larger, keystroke)), name: `${GROWTH} x as many`, growth: GROWTH },
      };
    },
  };
}

export const editorDiagnostics = scenario('editor-diagnostics', 'from an edit to its diagnostics', 0.2, misspell);
export const editorCompletion = scenario('editor-completion', 'completion right after an edit', 0.25, complete);
