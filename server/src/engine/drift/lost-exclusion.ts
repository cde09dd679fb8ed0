import { entryRelyingOn, goneRemedy } from '../../catalog/gone-fields';
import { targetName } from '../../catalog/names';
import { Failure } from '../../protocol/failure';
import type { LoadPlan } from '../load/plan';
import type { LastLoad } from '../state/tables';

/** The target remembers which fields were kept out, also where the metadata file was deleted or is another's. */
export function refuseLostExclusion({ object }: LoadPlan, last: LastLoad | null): void {
  if (!last) return;
  const present = object.metadata.fields.map(({ name }) => name);
  const known = new Set([...last.excluded.map(targetName), ...last.columns.map(({ name }) => name)]);
  const successors = present.filter((name) => !known.has(targetName(name)));
  for (const name of last.excluded.filter((excluded) => !present.includes(excluded))) {
    const gone = { object: object.metadata, name, successors };
    if (!entryRelyingOn(object, gone)) continue;
    throw new Failure(`Field \`${name}\` was disabled at the last load, and is gone. ${goneRemedy(object, gone)}`);
  }
}
