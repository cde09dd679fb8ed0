import { execFile, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { chromium, type BrowserContext } from 'playwright-core';
import { UNOPTIMISED_WASM } from './cli';
import { findChromium, findCodeServer } from './editor-programs';
import { freePort } from './postgres';
import { until } from './until';

const SETTINGS = {
  'telemetry.telemetryLevel': 'off',
  // A page that finishes loading takes the focus, which would close the palette.
  'workbench.quickOpen.closeOnFocusLost': false,
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'json.schemaDownload.enable': false,
  'chat.disableAIFeatures': true,
  'git.enabled': false,
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'security.workspace.trust.startupPrompt': 'never',
  // Lets a test switch theme by changing what the browser prefers.
  'window.autoDetectColorScheme': true,
  // code-server saves by itself, where a desktop does not.
  'files.autoSave': 'off',
  'editor.minimap.enabled': false,
  // Each frame is drawn by the processor.
  'editor.cursorBlinking': 'solid',
  'workbench.reduceMotion': 'on',
};
const SERVER_FLAGS = [
  '--auth=none',
  '--disable-telemetry',
  '--disable-update-check',
  '--disable-getting-started-override',
  '--disable-proxy',
  '--ignore-last-opened',
];
const BROWSER_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

/** Spinners and progress bars would have the processor draw sixty frames a second for as long as a job runs. */
const STILL_SPINNERS = `addEventListener('animationstart', ({ target }) => {
  for (const animation of target.getAnimations({ subtree: true })) {
    if (animation.effect.getTiming().iterations === Infinity) animation.pause();
  }
}, true)`;

export interface CodeServer {
  /** `127.0.0.1:PORT`. */
  address: string;
  stop(): void;
}

/** A VS Code with a profile of its own. It is stopped and removed when the process exits, if not before. */
export async function startCodeServer(options: { vsix?: string; workspaceTrust?: boolean } = {}): Promise<CodeServer> {
  const programs = findCodeServer();
  if (!programs) throw new Error('code-server was not found. `npm test` says how to get it.');
  const { folder, paths, env } = createProfile();
  const args = [programs.entry, ...paths];
  if (options.vsix) await promisify(execFile)(programs.node, [...args, '--install-extension', options.vsix], { env });

  const address = `127.0.0.1:${await freePort()}`;
  args.push(
    ...SERVER_FLAGS,
    `--bind-addr=${address}`,
    ...(options.workspaceTrust ? [] : ['--disable-workspace-trust']),
  );
  // Detached, so that its extension hosts and their children form one process group.
  const child = spawn(programs.node, args, { env, detached: true, stdio: 'ignore' });
  const stop = () => {
    process.off('exit', stop);
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
  process.once('exit', stop);
  await until('code-server to listen', () => fetch(`http://${address}/healthz`).catch(() => undefined));
  return { address, stop };
}

function createProfile() {
  const folder = mkdtempSync(join(tmpdir(), 'tidemark-vscode-'));
  mkdirSync(join(folder, 'data', 'User'), { recursive: true });
  writeFileSync(join(folder, 'data', 'User', 'settings.json'), JSON.stringify(SETTINGS));
  const paths = [`--config=${folder}/config.yaml`, `--user-data-dir=${folder}/data`, `--extensions-dir=${folder}/exts`];
  const homes = ['CONFIG', 'DATA', 'CACHE', 'STATE'].map((kind) => [`XDG_${kind}_HOME`, join(folder, kind)]);
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    EXTENSIONS_GALLERY: '{}',
    // Each window and each job is a process, which would compile the same code again.
    NODE_COMPILE_CACHE: join(folder, 'compiled'),
    ...UNOPTIMISED_WASM,
    ...Object.fromEntries(homes),
  };
  return { folder, paths, env };
}

/** Its windows share one profile, so that VS Code is fetched and compiled once. */
export async function launchBrowser(): Promise<BrowserContext> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error('Chromium was not found. `npm test` says how to get it.');
  const viewport = { width: 1280, height: 800 };
  const options = { executablePath, args: BROWSER_FLAGS, viewport, colorScheme: 'dark' as const };
  const browser = await chromium.launchPersistentContext('', options);
  await browser.addInitScript(STILL_SPINNERS);
  return browser;
}
