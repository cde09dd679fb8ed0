import { execFileSync } from 'node:child_process';

export interface Process {
  pid: number;
  parent: number;
  command: string;
}

/** Those that are running. One that has ended stays listed by the system until its parent asks for it. */
export function processes(): Process[] {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' }).split('\n');
  return lines.flatMap((line) => {
    const [, pid, parent, command] = /^\s*(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.*)$/.exec(line) ?? [];
    return command === undefined ? [] : { pid: Number(pid), parent: Number(parent), command };
  });
}

export function descendantsOf(pid: number, all = processes()): Process[] {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

/** The extension hosts of the editors that this test run started. */
export function extensionHosts(): number[] {
  return descendantsOf(process.pid).flatMap(({ pid, command }) =>
    command.includes('--type=extensionHost') ? pid : [],
  );
}
