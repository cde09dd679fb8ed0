import type { Place } from '../diagnostics/diagnostic';
import { didYouMean, ticked } from '../diagnostics/wording';
import type { Catalog } from '../model/model';
import { entriesOf, itemsOf, valueOf, type Path } from '../yaml/tree';
import type { Findings } from './findings';

export function unknownConnection({ target, sources, origins }: Catalog, findings: Findings): void {
  const check = (name: string, place: Place, path: Path): void => {
    if (origins.connections.has(name)) return;
    const remedy = didYouMean(name, origins.connections.keys(), 'Add it under `connections`.');
    // An address in place of a name may hold a password, so it is not repeated.
    const message = /[:=$]/.test(name)
      ? "This takes a connection's name. Put the address under `connections` and name it here."
      : `There is no connection ${ticked(name)}. ${remedy}`;
    findings.atPath(path, 'unknown-connection', place, message, {
      facts: { choices: [...origins.connections.keys()] },
    });
  };
  if (target !== undefined && origins.target) check(target, origins.target.value, ['target']);
  for (const { key } of entriesOf(origins.temporal.get('connectionLimits')?.value)) {
    check(key.text, key, ['settings', 'temporal']);
  }
  for (const [name, settings] of origins.warehouses) {
    const written = settings.get('connection')?.value;
    if (written?.kind === 'scalar') check(written.text, written, ['warehouses', name]);
  }
  for (const [name, { entries }] of origins.workspaces) {
    const written = valueOf(entries, 'connection');
    if (written?.kind === 'scalar') check(written.text, written, ['workspaces', name]);
  }
  for (const [name, { entries }] of origins.batches) {
    for (const step of itemsOf(valueOf(entries, 'steps'))) {
      const written = valueOf(entriesOf(step), 'connection');
      if (written?.kind === 'scalar') check(written.text, written, ['batches', name]);
    }
  }
  for (const [name, { key, settings }] of origins.sources) {
    const written = settings.get('connection')?.value;
    if (written?.kind === 'map' || written?.kind === 'list') continue;
    check(sources.get(name)?.connection ?? name, written?.kind === 'scalar' ? written : key, ['sources', name]);
  }
}
