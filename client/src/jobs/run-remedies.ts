import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import type { RunReport } from '../../../server/src/protocol/runs';
import type { SubjectArgument } from '../common/subject';
import { commandsNamedIn } from '../engine/remedies';

export interface Remedy {
  label: string;
  command: string;
  subject: SubjectArgument;
}

/** These take several objects. The others ask about one, and get the first that needs them. */
const FOR_SEVERAL = ['tidemark.loadWithOptions', 'tidemark.extractMetadata'];

/** A button for each command that a run's messages name, for the objects whose messages name it. */
export function remediesOf({ folder, sources }: CatalogSummary, { kind, error, objects }: RunReport): Remedy[] {
  const remedies = new Map<string, Remedy>();
  for (const { name, error, warnings } of objects) {
    const source = sources.find(({ selector }) => `${name}.`.startsWith(`${selector}.`));
    const part = source &&
      kind !== 'populate' && { source: source.name, ...(name !== source.selector && { object: name }) };
    for (const { label, command } of commandsNamedIn([error, ...warnings].join('\n'))) {
      // A step or a sandbox's table does not tell which object is meant, and a load must not be widened to all.
      if (!part && command !== 'tidemark.extractMetadata') continue;
      const remedy = remedies.get(label) ?? { label, command, subject: { folder, parts: [] } };
      if (part && (FOR_SEVERAL.includes(command) || !remedies.has(label))) remedy.subject.parts?.push(part);
      remedies.set(label, remedy);
    }
  }
  const general = commandsNamedIn(error ?? '').filter(({ label }) => !remedies.has(label));
  return [...remedies.values(), ...general.map((it) => ({ ...it, subject: { folder } }))];
}
