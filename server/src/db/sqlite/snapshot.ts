import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { SourceOptions } from '../common/connector';
import { DatabaseFailure } from '../common/database-failure';
import { BY_PATH, type FileEndpoint } from '../common/file-endpoint';
import { SharedResources } from '../common/shared-resources';
import { TEMPORARY_VARIABLE } from '../common/temporary-variable';
import { makeSharedCopy, type SharedCopy } from './shared-copy';
import type { Calls, Reply } from './worker';

/** Beside the bundle; when this file runs unbundled, in the built project. */
const WORKER_FILE = join(__dirname, __filename.endsWith('.ts') ? '../../../../dist' : '.', 'sqlite-worker.js');

const REMEDIES: Record<string, string> = {
  ENOSPC: `It is read from a copy. Make room in the temporary folder, or set ${TEMPORARY_VARIABLE} to another.`,
  EACCES: 'Let this user read the file, and any -wal or -journal file beside it.',
  EBUSY: 'Another program has locked the file. Try again when that is done, or close it.',
};

const DATA_EXCEPTION = '22000';

const OF_THE_FILE = /^(database disk image is malformed|file is not a database|database or disk is full|out of memory)/;
const OF_THE_TEXT =
  /^(no such (table|column|function|collation)|near "|ambiguous column|wrong number of arguments|misuse of|circular reference|incomplete input|unrecognized token|SELECTs to the left|sub-select returns|table \S+ has \d+ values)/;

/** SQLite has no SQLSTATEs. What a running statement fails with is taken for a data exception, which can quote a value. */
function isAboutValue(call: keyof Calls, message: string): boolean {
  if (OF_THE_FILE.test(message)) return false;
  return call === 'next' || ((call === 'start' || call === 'queryFields') && !OF_THE_TEXT.test(message));
}

/** A database as it was at one moment, open in a thread of its own. One call at a time. */
export class Snapshot {
  private readonly worker = new Worker(WORKER_FILE, { execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 8 } });
  private readonly ended = new AbortController();
  private readonly signal: AbortSignal;
  /** Has the copy, unless a run shares that. */
  private readonly own = new SharedResources();
  /** Which file was copied. */
  file = '';

  private constructor(
    private readonly endpoint: FileEndpoint,
    signal: AbortSignal | undefined,
  ) {
    this.signal = AbortSignal.any([this.ended.signal, ...(signal ? [signal] : [])]);
    this.worker.on('error', (error) => this.ended.abort(error));
  }

  static async open(endpoint: FileEndpoint, { signal, shared }: SourceOptions): Promise<Snapshot> {
    const snapshot = new Snapshot(endpoint, signal);
    try {
      const copy = await (shared ?? snapshot.own).get(`sqlite:${endpoint.path}`, () => snapshot.copy());
      snapshot.file = copy.file;
      await snapshot.call('open', { path: copy.path, descriptor: copy.descriptor });
      return snapshot;
    } catch (error) {
      await snapshot.close();
      throw error;
    }
  }

  async call<Name extends keyof Calls>(
    name: Name,
    ...[argument]: Parameters<Calls[Name]>
  ): Promise<ReturnType<Calls[Name]>> {
    this.signal.throwIfAborted();
    this.worker.postMessage({ name, argument });
    const [reply] = (await once(this.worker, 'message', { signal: this.signal })) as [Reply];
    if ('error' in reply) throw this.failure(reply.error, isAboutValue(name, reply.error) ? DATA_EXCEPTION : undefined);
    return reply.result as ReturnType<Calls[Name]>;
  }

  async close(): Promise<void> {
    this.ended.abort();
    await this.worker.terminate();
    await this.own.close();
  }

  private async copy(): Promise<SharedCopy> {
    try {
      return await makeSharedCopy(this.endpoint.path, (path) => this.call('recover', path), this.signal);
    } catch (error) {
      this.signal.throwIfAborted();
      if (error instanceof DatabaseFailure) throw error;
      const { message, code } = error as NodeJS.ErrnoException;
      throw this.failure(code && REMEDIES[code] ? `${message}. ${REMEDIES[code]}` : message, code);
    }
  }

  private failure(cause: string, code?: string): DatabaseFailure {
    const remedy = /malformed$|not a database/.test(cause) ? '. The file is damaged; restore it from a backup.' : '';
    return new DatabaseFailure(`${this.endpoint.name} (${BY_PATH.address(this.endpoint)}): ${cause}${remedy}`, code);
  }
}
