import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { BrowserContext } from 'playwright-core';
import { writeFiles, type Files } from './editor-files';
import { launchBrowser, startCodeServer, type CodeServer } from './editor-server';
import { Workbench } from './editor-workbench';

const ROOT = join(__dirname, '..', '..');
/** How long a step may take before its test fails. A CI machine may be far slower. */
const WAIT_MS = Number(process.env.TIDEMARK_EDITOR_WAIT_MS) || (process.env.CI === 'true' ? 180_000 : 45_000);

// Each is made on first use and lasts for the whole run.
let scratch: string | undefined;
let vsix: Promise<string> | undefined;
let browser: Promise<BrowserContext> | undefined;
const servers = new Map<boolean, Promise<CodeServer>>();
const windows = new Set<Workbench>();

function scratchFolder(): string {
  return (scratch ??= mkdtempSync(join(tmpdir(), 'tidemark-editor-')));
}

async function pack(): Promise<string> {
  const file = join(scratchFolder(), 'tidemark.vsix');
  await promisify(execFile)('npm', ['run', 'package', '--', '--no-build', '--out', file], { cwd: ROOT });
  return file;
}

function serverFor(workspaceTrust: boolean): Promise<CodeServer> {
  const server =
    servers.get(workspaceTrust) ?? (vsix ??= pack()).then((vsix) => startCodeServer({ vsix, workspaceTrust }));
  servers.set(workspaceTrust, server);
  return server;
}

/** Opens a new folder with these files in a VS Code that has the packed extension. Close it in `after`. */
export async function openWorkbench(files: Files = {}, { untrusted = false } = {}): Promise<Workbench> {
  const [server, chromium] = await Promise.all([serverFor(untrusted), (browser ??= launchBrowser())]);
  // A space and an accent, as users' paths have them.
  const folder = join(mkdtempSync(join(scratchFolder(), 'window-')), 'café data');
  mkdirSync(folder);
  writeFiles(folder, files);
  const page = await chromium.newPage();
  // What an earlier window remembers: its layout, its secrets and its answers.
  const storage = { origin: `http://${server.address}`, storageTypes: 'cookies,local_storage,indexeddb' };
  if (windows.size === 0) await (await chromium.newCDPSession(page)).send('Storage.clearDataForOrigin', storage);
  page.setDefaultTimeout(WAIT_MS);
  const workbench = new Workbench(page, folder);
  windows.add(workbench);
  page.once('close', () => windows.delete(workbench));
  await page.goto(`http://${server.address}/?folder=${encodeURIComponent(folder)}`);
  await page.locator('.activitybar').getByRole('tab', { name: 'Tidemark' }).waitFor();
  return workbench;
}

export const mochaHooks = {
  async afterEach(this: Mocha.Context) {
    if (this.currentTest?.state !== 'failed') return;
    for (const workbench of windows) await workbench.screenshot(`failed ${this.currentTest.title}`);
  },
  async afterAll() {
    await (await browser)?.close();
    await Promise.allSettled([...servers.values()].map(async (server) => (await server).stop()));
    if (scratch) rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  },
};
