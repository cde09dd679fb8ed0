/** At some of its limits the server gives NULL, a part of a value or a part of the rows, and only leaves a warning. */
import { Failure } from '../../protocol/failure';
import type { Connection } from './connection';

const PACKET = "Raise the server's `max_allowed_packet`.";
const DAMAGED = 'Fix the compressed value in the source.';

const REMEDIES: Record<string, string> = {
  1139: 'Simplify the regular expression.',
  1256: PACKET,
  1257: 'Give the server more memory.',
  1258: DAMAGED,
  1259: DAMAGED,
  1260: "Raise the server's `group_concat_max_len` and `max_allowed_packet`.",
  1301: PACKET,
  1931: "Raise that limit, in the server's settings or in the view.",
};

/** Call it right after the statement that read `what`. */
export async function refuseCutResult(connection: Connection, what: string): Promise<void> {
  const warnings = await connection.run<{ Code: string; Message: string }>('show warnings');
  const cut = warnings.find(({ Code }) => Code in REMEDIES);
  if (!cut) return;
  throw new Failure(
    `Connection "${connection.name}" left out a part of ${what}: ${cut.Message.replace(/\.$/, '')}. ${REMEDIES[cut.Code]}`,
  );
}
