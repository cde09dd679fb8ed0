import { Console } from 'node:console';
import { createConnection } from 'vscode-languageserver/node';
import { serve } from './serve';

/** For editors that lack the extension's commands. */
export function serveStdio(): void {
  // One stray line on standard output would break the protocol.
  globalThis.console = new Console(process.stderr);
  serve(createConnection(process.stdin, process.stdout), { hasCommands: false });
}
