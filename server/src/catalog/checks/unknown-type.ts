import { groupBy } from '../../common/group-by';
import { diagnostic } from '../diagnostics/diagnostic';
import { ticked } from '../diagnostics/wording';
import { isTargetType, lacksType, nearestType } from '../schema/target-type';
import type { ResolvedSource } from '../sources/resolve-source';
import { entriesOf, entryOf } from '../yaml/tree';
import type { Findings } from './findings';

/** Needs no metadata. It blocks the objects that load a field with that type. */
export function unknownType({ source, origins, objects }: ResolvedSource, findings: Findings): void {
  const written = origins.layers
    .flatMap((layer) => entriesOf(entryOf(layer.value, 'fields')?.value))
    .flatMap((field) => entryOf(field.value, 'type')?.value ?? [])
    .flatMap((node) => (node.kind === 'scalar' && isTargetType(node.text) && lacksType(node.text) ? node : []));
  if (written.length === 0) return;
  const uses = objects.flatMap(({ name, fields }) =>
    fields.filter(({ enabled }) => enabled).map((field) => ({ name, node: field.origins?.get('type')?.value })),
  );
  const users = groupBy(uses, ({ node }) => node);
  for (const node of new Set(written)) {
    const near = nearestType(node.text);
    const remedy =
      near === undefined
        ? "Choose one of its types, or write an extension's or your own with its schema, as in `public.citext`."
        : `Did you mean ${ticked(near)}?`;
    const scope = { source: source.name, objects: (users.get(node) ?? []).map(({ name }) => name) };
    findings.add(diagnostic('unknown-type', node, `PostgreSQL has no type ${ticked(node.text)}. ${remedy}`, scope));
  }
}
