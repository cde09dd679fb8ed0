/**
 * Windows soon gives a dead process's id to another, and Node can't ask when a process started. So a process that
 * makes claims listens on a named pipe, which the system removes the moment that it ends.
 */
import { closeSync, openSync } from 'node:fs';
import { createServer } from 'node:net';

/** Answers with the digits that tell this process from others of its id, or with none if it can have no pipe. */
export function startPipe(): string {
  const started = String(Math.round(performance.timeOrigin));
  const server = createServer((socket) => socket.destroy()).on('error', () => undefined);
  return server.listen(pipeOf(process.pid, started)).unref().listening ? started : '';
}

/** A pipe that is busy, or another user's, is still there. */
export function pipeIsGone(pid: number, started: string): boolean {
  try {
    closeSync(openSync(pipeOf(pid, started), 'r+'));
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ENOENT';
  }
}

function pipeOf(pid: number, started: string): string {
  return `\\\\.\\pipe\\tidemark-${pid}-${started}`;
}
