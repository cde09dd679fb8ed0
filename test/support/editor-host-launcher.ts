// Runs test/editor/host inside VS Code's extension host: a desktop's if TIDEMARK_VSCODE names one, else code-server's.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { desktopVsCode } from './editor-programs';
import { launchBrowser, startCodeServer } from './editor-server';

const ROOT = join(__dirname, '..', '..');
const SOURCES = join(ROOT, 'test', 'editor', 'host');
const OUT = join(ROOT, 'out', 'test');
/** A hung extension host reports nothing at all. */
const TIME_LIMIT_MS = 15 * 60_000;
/** What VS Code logs on every start, mixed in with mocha's report. */
const CHATTER =
  /additional builtin extensions|connection token|^Creating a socket|^Creation of|^\[(reconnection|Service Worker)/;

async function compile(): Promise<void> {
  rmSync(OUT, { recursive: true, force: true });
  const files = readdirSync(SOURCES).filter((file) => file === 'index.ts' || file.endsWith('.test.ts'));
  const entryPoints = files.map((file) => join(SOURCES, file));
  await build({ entryPoints, outdir: OUT, bundle: true, platform: 'node', packages: 'external' });
}

async function runOnDesktop(vsCode: string, workspace: string): Promise<void> {
  await runTests({
    ...(existsSync(vsCode) ? { vscodeExecutablePath: vsCode } : { version: vsCode }),
    extensionDevelopmentPath: ROOT,
    extensionTestsPath: join(OUT, 'index.js'),
    launchArgs: [workspace, '--disable-extensions'],
  });
}

async function runInCodeServer(workspace: string): Promise<void> {
  const [{ address }, browser] = await Promise.all([startCodeServer(), launchBrowser()]);
  const page = await browser.newPage();
  const payload = JSON.stringify([
    ['extensionDevelopmentPath', `vscode-remote://${address}${ROOT}`],
    ['extensionTestsPath', `vscode-remote://${address}${join(OUT, 'index.js')}`],
    ['skipWelcome', 'true'],
  ]);
  let finish: (code: number) => void;
  const finished = new Promise<number>((resolve) => (finish = resolve));
  await page.exposeFunction('codeAutomationExit', (code: number) => finish(code));
  await page.exposeFunction('codeAutomationLog', (_type: string, args: unknown[]) => {
    if (!CHATTER.test(String(args[0]))) console.log(...args);
  });
  const query = `folder=${encodeURIComponent(workspace)}&payload=${encodeURIComponent(payload)}`;
  await page.goto(`http://${address}/?${query}`, { timeout: 0 });
  await finished;
  await browser.close();
}

async function main(): Promise<boolean> {
  const folder = mkdtempSync(join(tmpdir(), 'tidemark-host-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  const workspace = join(folder, 'workspace');
  mkdirSync(workspace);
  const { values } = parseArgs({ options: { grep: { type: 'string', short: 'g' } }, strict: false });
  writeFileSync(join(folder, 'options.json'), JSON.stringify({ grep: values.grep }));

  await compile();
  const desktop = desktopVsCode();
  await (desktop ? runOnDesktop(desktop, workspace) : runInCodeServer(workspace));

  // An extension host that is killed reports success, so only the counts are believed.
  const countsFile = join(folder, 'counts.json');
  if (!existsSync(countsFile)) throw new Error('The extension host ended before its tests did.');
  if (process.env.TIDEMARK_TEST_COUNTS) copyFileSync(countsFile, process.env.TIDEMARK_TEST_COUNTS);
  const { passed, failed } = JSON.parse(readFileSync(countsFile, 'utf8'));
  return passed > 0 && failed === 0;
}

function fail(error: unknown): never {
  console.error(error);
  process.exit(1);
}

setTimeout(() => fail('The extension-host suite did not finish in time.'), TIME_LIMIT_MS);
main().then((passed) => process.exit(passed ? 0 : 1), fail);
