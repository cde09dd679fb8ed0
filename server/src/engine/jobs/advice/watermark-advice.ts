import { ticked } from '../../../catalog/diagnostics/wording';
import { watermarkKind } from '../../../catalog/model/strategies';
import type { FieldMetadata } from '../../../db/common/metadata';
import { isNeverWatermark, plausibleWatermarks } from '../../../language/fixes/likely-fields';
import type { WatermarkCandidate } from '../../../protocol/advice';
import { measuredText, rowsText, type Evidence } from './evidence';

interface Lead {
  field: FieldMetadata;
  evidence: WatermarkCandidate['evidence'];
  /** What follows the field's name in a sentence. */
  why: string;
}

export function stampsToMeasure(evidence: Evidence): string[] {
  return leads(evidence).flatMap(({ field }) => (field.nullable ? field.name : []));
}

/** The best first. Among those with the same evidence, one without NULLs comes before one with. */
export function watermarkCandidates(evidence: Evidence): WatermarkCandidate[] {
  const order: Lead['evidence'][] = ['stamped', 'appendOnly', 'namedAsChanged', 'namedAsAdded'];
  const rank = (it: WatermarkCandidate): number => order.indexOf(it.evidence) * 2 + Number(Boolean(it.nulls));
  return leads(evidence)
    .map((lead) => candidateOf(evidence, lead))
    .sort((a, b) => rank(a) - rank(b));
}

export function isProved({ evidence }: WatermarkCandidate): boolean {
  return evidence === 'stamped' || evidence === 'appendOnly';
}

function leads({ object, rules: ownRules, structure, hasHeirs }: Evidence): Lead[] {
  const rules = hasHeirs ? undefined : ownRules;
  const stamped = object.fields.flatMap((field): Lead[] => {
    const stamp = rules?.stamps.find((it) => it.field === field.metadata.name);
    if (!stamp || isNeverWatermark(object, field)) return [];
    return [{ field: field.metadata, evidence: 'stamped', why: `moves on every update, by ${stamp.by}` }];
  });
  const refusedBy = rules?.refusedBy;
  const named = plausibleWatermarks(object, refusedBy !== undefined || undefined)
    .filter(({ field }) => !stamped.some((lead) => lead.field === field))
    .map(({ field, role }): Lead => {
      const filled = structure?.defaults.find((it) => it.field === field.name)?.value.kind;
      if (refusedBy !== undefined && filled === (watermarkKind(field) === 'integer' ? 'id' : 'now')) {
        const why = `is filled in by the source for each new row, and ${refusedBy} refuses updates`;
        return { field, evidence: 'appendOnly', why };
      }
      if (role !== 'changed') return { field, evidence: 'namedAsAdded', why: 'seems to show new rows, but no updates' };
      const why =
        'is named like a change stamp, but nothing that this login sees in the source sets it on every update';
      return { field, evidence: 'namedAsChanged', why };
    });
  return [...stamped, ...named];
}

function candidateOf({ object, structure, measures }: Evidence, { field, evidence, why }: Lead): WatermarkCandidate {
  const { primaryKey = [], uniqueKeys = [], kind } = object.metadata;
  const indexed = [primaryKey, ...uniqueKeys, ...(structure?.indexes ?? [])].some(([first]) => first === field.name);
  const counted = measures && (measures.nulls.get(field.name) ?? 0);
  const nulls = field.nullable ? (counted ?? null) : 0;
  const reasons = [`${ticked(field.name)} ${why}.`];
  if (!field.nullable) reasons.push('It is NOT NULL.');
  else if (!measures) reasons.push('It may be NULL.');
  else if (nulls) reasons.push(`It is NULL in ${rowsText(nulls)}, which every incremental load would read again.`);
  else reasons.push(`It has no NULL in ${measuredText(measures)}.`);
  if (indexed) reasons.push('It is indexed.');
  else if (kind === 'table') reasons.push('It has no index, so the source scans the table to find changes.');
  return { field: field.name, evidence, indexed, nulls, reasons };
}
