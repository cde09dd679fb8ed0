import { fork, type ChildProcess } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ObjectReport, RunReport } from '../../../server/src/protocol/runs';
import { startCli, type CliResult } from '../../support/cli';
import type { Peer } from './peer';
import type { Site } from './place';
import { starter } from './servers';

export interface Running {
  done: Promise<CliResult>;
  /** Kills the process that does the work. False if that came too late. */
  kill(): Promise<boolean>;
}

/** Has a stage's commands carried out. */
export interface Executor {
  peer?: Peer;
  start(args: string[], timeout: string, mayBeKilled: boolean): Running;
  /** Waits for what a command left going, and answers with what its run says of the objects. */
  reports(result: CliResult): Promise<ObjectReport[]>;
  remove(): Promise<void>;
}

/** A process that runs the built command line again and again, which saves half of a command's time. */
class Runner {
  private child: ChildProcess | undefined;

  constructor(private readonly home: string) {}

  start(cwd: string, args: string[], env: Record<string, string>) {
    if (!this.child?.connected) {
      this.child = fork(join(__dirname, 'runner-process.mjs'), {
        execArgv: ['--liftoff-only'],
        env: { PATH: process.env.PATH, HOME: this.home },
        stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      });
    }
    const { child } = this;
    let stderr = '';
    const note = (text: Buffer) => (stderr += text.toString());
    const done = new Promise<CliResult>((resolve) => {
      child.stderr?.on('data', note);
      child.once('message', resolve).once('close', (code, signal) => resolve({ code, signal, stdout: '', stderr }));
      child.send({ cwd, args, env });
    }).finally(() => {
      child.removeAllListeners('message').removeAllListeners('close').stderr?.off('data', note);
    });
    return { done, kill: (signal: NodeJS.Signals) => void child.kill(signal) };
  }

  readonly stop = (): void => void this.child?.kill('SIGKILL');
}

const RUNNER = starter(async () => {
  const home = await mkdtemp(join(tmpdir(), 'tidemark-faults-'));
  const runner = new Runner(home);
  return [runner, () => rm(home, { recursive: true }).finally(runner.stop)];
});

export function objectsIn({ signal, stdout }: CliResult): ObjectReport[] {
  return signal ? [] : ((JSON.parse(stdout) as Partial<RunReport>).objects ?? []);
}

/** A command does its own work: in a process of its own if it may be killed, and otherwise in the lane's runner. */
export async function locally({ servers, folder }: Site, variables: Record<string, string>): Promise<Executor> {
  const runner = await servers.get(RUNNER);
  return {
    start(args, timeout, mayBeKilled) {
      const env = { ...variables, TIDEMARK_PEER_TIMEOUT: timeout };
      const running = mayBeKilled ? startCli(folder, args, env) : runner.start(folder, args, env);
      return {
        done: running.done,
        async kill() {
          running.kill('SIGKILL');
          return (await running.done).signal === 'SIGKILL';
        },
      };
    },
    reports: (result) => Promise.resolve(objectsIn(result)),
    remove: () => Promise.resolve(),
  };
}
