import { entriesOf, scalarsOf } from '../../catalog/tree';
import type { Knowledge } from '../knowledge';
import { valueShape } from '../options';
import { scalarText } from '../scalar-text';
import { isMapShape } from '../shapes';
import { valueNames, type Site } from '../sites';
import { choiceCandidates, keyCandidates, nameCandidates, type Candidate } from './candidates';
import type { Offer } from './offer';
import { MARKER, type Probe } from './probe';

/** Completes a whole key or value. */
export function offerInYaml(knowledge: Knowledge, probe: Probe): Offer {
  const { site, node, isKey, text } = probe;
  const span = probe.unpatched(node);
  const candidates = isKey ? keysAt(knowledge, site) : valuesAt(knowledge, site);
  const needsColon = isKey && !/^[ \t]*:/.test(text.slice(span.end, probe.line.end));
  const inFlow = site.holder.node.kind === 'map' && site.holder.node.flow;
  const quote = node.style === 'plain' ? '' : text.charAt(span.start);
  return {
    candidates: node.start < probe.line.start ? [] : candidates,
    typed: node.text.slice(0, node.text.indexOf(MARKER)),
    spell: ({ label, kind, opens }) => {
      const name = scalarText(kind === 'field' ? fieldText(label) : label, node.style);
      const colon = opens && !inFlow ? ':' : ': ';
      return { edit: { ...span, text: needsColon ? name + colon : name }, filterText: quote + label };
    },
  };
}

function keysAt(knowledge: Knowledge, site: Site): Candidate[] {
  const { names, declares } = site.keyMeta;
  // A new name is the user's to choose.
  if (declares) return [];
  const present = new Set(entriesOf(site.holder.node).map(({ key }) => key.text));
  const all = names ? nameCandidates(names, knowledge, site) : keyCandidates(site.holder.shape);
  return all.filter(({ label }) => !present.has(label));
}

function valuesAt(knowledge: Knowledge, site: Site): Candidate[] {
  const names = valueNames(site);
  const shape = valueShape(knowledge, site);
  if (isMapShape(shape) && !shape.meta.choices) return [];
  const present = new Set(scalarsOf(site.entry.value).map(({ text }) => text));
  const all = names ? nameCandidates(names, knowledge, site) : choiceCandidates(shape);
  return all.filter(({ label }) => !present.has(label));
}

/** Bare, these would be read as a glob or as a quoted name. */
function fieldText(name: string): string {
  return name === '*' || name.startsWith('"') ? `"${name.replaceAll('"', '""')}"` : name;
}
