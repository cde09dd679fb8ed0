import { isStepCommand, STEP_OPTIONS } from '../../catalog/schema/batch-schema';
import { entriesOf, scalarsOf } from '../../catalog/yaml/tree';
import type { Knowledge } from '../knowledge';
import { valueShape } from '../options';
import { stepAt } from '../populations';
import { scalarText } from '../scalar-text';
import { isMapShape, shapeOf } from '../shapes';
import { valueNames, type Site } from '../sites';
import { choiceCandidates, keyCandidates, nameCandidates } from './candidates';
import type { Candidate, Offer } from './offer';
import { MARKER, type Probe } from './probe';

/** Completes a whole key or value. */
export function offerInYaml(knowledge: Knowledge, probe: Probe): Offer {
  const { site, node, isKey, text } = probe;
  const span = probe.unpatched(node);
  const typed = node.text.slice(0, node.text.indexOf(MARKER));
  // With no colon yet, the first key of a list's item reads as the item itself.
  const itemKeys = isKey || site.entry.value.kind !== 'list' ? [] : keyCandidates(shapeOf(site.shape.item));
  const candidates = isKey ? keysAt(knowledge, site, typed) : [...itemKeys, ...valuesAt(knowledge, site, typed)];
  const needsColon = (isKey || itemKeys.length > 0) && !/^[ \t]*:/.test(text.slice(span.end, probe.line.end));
  const inFlow = site.holder.node.kind === 'map' && site.holder.node.flow;
  const quote = node.style === 'plain' ? '' : text.charAt(span.start);
  return {
    candidates: node.start < probe.line.start ? [] : candidates,
    typed,
    spell: ({ label, kind, opens }) => {
      const name = scalarText(kind === 'field' ? fieldText(label) : label, node.style);
      const colon = opens && !inFlow ? ':' : ': ';
      return { edit: { ...span, text: needsColon ? name + colon : name }, filterText: quote + label };
    },
  };
}

function keysAt(knowledge: Knowledge, site: Site, typed: string): Candidate[] {
  const { names, declares } = site.keyMeta;
  // A new name is the user's to choose.
  if (declares) return [];
  const present = new Set(entriesOf(site.holder.node).map(({ key }) => key.text));
  const all = names ? nameCandidates(names, knowledge, site, typed) : keyCandidates(site.holder.shape);
  return all.filter(({ label }) => !present.has(label) && (stepAt(site) !== site || suitsStep(label, [...present])));
}

/** A step has one command, and only that command's options. */
function suitsStep(key: string, present: string[]): boolean {
  const kind = present.find(isStepCommand);
  return kind === undefined || key === 'continueOnError' || STEP_OPTIONS[kind].some((option) => option === key);
}

function valuesAt(knowledge: Knowledge, site: Site, typed: string): Candidate[] {
  const names = valueNames(site);
  const shape = valueShape(knowledge, site);
  if (isMapShape(shape) && !shape.meta.choices) return [];
  const present = new Set(scalarsOf(site.entry.value).map(({ text }) => text));
  const all = names ? nameCandidates(names, knowledge, site, typed) : choiceCandidates(shape);
  return all.filter(({ label }) => !present.has(label));
}

/** Bare, these would be read as a glob or as a quoted name. */
function fieldText(name: string): string {
  return name === '*' || name.startsWith('"') ? `"${name.replaceAll('"', '""')}"` : name;
}
