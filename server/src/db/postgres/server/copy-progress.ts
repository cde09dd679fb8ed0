import type { Connection } from '../common/connection';

/**
 * A tunnel or a proxy takes rows at once that a slow line then needs minutes for. Both ends wait meanwhile, and only
 * the server's count of the bytes tells that from a dead line.
 */
export class CopyProgress {
  private bytes: string | undefined;

  /** Whether session `pid` has taken in more since the last call. */
  async advanced(over: Connection, pid: string): Promise<boolean> {
    const { rows } = await over.run('select bytes_processed from pg_catalog.pg_stat_progress_copy where pid = $1', [
      pid,
    ]);
    const before = this.bytes;
    this.bytes = rows[0]?.[0] ?? undefined;
    return before !== undefined && this.bytes !== before;
  }
}
