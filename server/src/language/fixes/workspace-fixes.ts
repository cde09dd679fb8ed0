/** Fixes for what is wrong under `templates`, `workspaces` and `batches`. */
import { ObjectIndex } from '../../catalog/metadata/object-index';
import { parseName } from '../../common/name-pattern';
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
