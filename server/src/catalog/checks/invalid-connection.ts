import { connectionProblem, unwritableKind } from '../connections/connection-text';
import { ticked } from '../diagnostics/wording';
import type { Catalog } from '../model/model';
import type { Findings } from './findings';

export function invalidConnection(catalog: Catalog, findings: Findings): void {
  for (const [name, { value }] of catalog.origins.connections) {
    const problem = value.kind === 'scalar' ? connectionProblem(value.text) : undefined;
    if (problem !== undefined) findings.atPath(['connections', name], 'invalid-value', value, problem);
  }
  const { target, origins } = catalog;
  if (target === undefined || !origins.target) return;
  const kind = unwritableKind(catalog.connections.get(target) ?? '');
  if (kind === undefined) return;
  const message = `${ticked(target)} is a ${kind} connection. Choose a PostgreSQL or embedded one as the target.`;
  findings.atPath(['target'], 'invalid-value', origins.target.value, message);
}
