import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

/** The programs that start code-server. Its own Node is needed: on Node 20 its extension host dies. */
export function findCodeServer(): { node: string; entry: string } | undefined {
  const prefix = process.env.TIDEMARK_CODE_SERVER || join(homedir(), '.cache', 'tidemark', 'code-server');
  const entry = join(prefix, 'share', 'code-server', 'out', 'node', 'entry.js');
  return existsSync(entry) ? { node: join(prefix, 'bin', 'node'), entry } : undefined;
}

export function findChromium(): string | undefined {
  const chosen = process.env.TIDEMARK_CHROMIUM;
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'].flatMap((name) =>
    folders.map((f) => join(f, name)),
  );
  return (chosen ? [chosen] : onPath).find((path) => existsSync(path));
}

/** A desktop VS Code for the extension-host suite: the path of its program, or a version to download. */
export function desktopVsCode(): string | undefined {
  return process.env.TIDEMARK_VSCODE || undefined;
}
