/** Fixes for what is wrong under `templates`, `workspaces` and `batches`. */
import { ObjectIndex } from '../../catalog/metadata/object-index';
import { parseName } from '../../common/name-pattern';
import type { CatalogChange } from '../../protocol/edits';
import type { FixContext, Proposal } from './fix';

export function defineTemplate({ marked }: FixContext): Proposal[] {
  const name = marked?.node.text;
  if (name === undefined) return [];
  return [{ title: `Define the template ${name}`, changes: [{ kind: 'key', path: ['templates', name], value: {} }] }];
}

export function enableChosenObject({ analysis, marked }: FixContext): Proposal[] {
  if (!marked) return [];
  const source = marked.entry.key.text;
  const all = (analysis.objects.get(source) ?? []).map((object) => ({ ...object.metadata, object: object.name }));
  return new ObjectIndex(all).find(parseName(marked.node.text) ?? []).map(({ object }) => ({
    title: `Enable ${object}, for loads too`,
    changes: [{ kind: 'object', source, object, setting: ['enabled'], value: true }],
  }));
}

const SECRET: CatalogChange = { kind: 'key', path: ['settings', 'maskSecret'], value: '${MASK_SECRET}' };

export function addMaskSecret(): Proposal[] {
  return [{ title: 'Take the secret from ${MASK_SECRET}', preferred: true, changes: [SECRET] }];
}

export function maskPersonalData({ catalog, found, facts }: FixContext): Proposal[] {
  const path = ['workspaces', found.scope.workspace ?? '', 'masks'];
  const masks = Object.entries(facts.masks ?? {});
  const setEach = (value?: string): CatalogChange[] =>
    masks.map(([name, mask]) => ({ kind: 'key', path: [...path, name], value: value ?? mask }));
  const fields = masks.length === 1 ? 'the field' : `the ${masks.length} fields`;
  return [
    { title: `Mask ${fields}`, changes: [...setEach(), ...(catalog.maskSecret === undefined ? [SECRET] : [])] },
    { title: `Keep ${fields} unmasked`, changes: setEach('none') },
  ];
}
