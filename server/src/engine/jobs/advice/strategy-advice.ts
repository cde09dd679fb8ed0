/** Decides how an object is best loaded. Right data comes first, and then what the catalog's author chose. */
import { listed, ticked } from '../../../catalog/diagnostics/wording';
import type { CatalogObject } from '../../../catalog/model/model';
import {
  deletesOf,
  isFileSet,
  needsWatermark,
  settingThatNeedsKey,
  usesSetting,
  watermarkKind,
} from '../../../catalog/model/strategies';
import { settingOf } from '../../../catalog/sources/resolve-object';
import type { ReferenceAction } from '../../../db/common/structure';
import { fullLoadSettings, type NewSettings } from '../../../language/fixes/full-load';
import { isNeverWatermark } from '../../../language/fixes/likely-fields';
import type { WatermarkCandidate } from '../../../protocol/advice';
import { rowsText, type Evidence } from './evidence';
import type { KeyAdvice } from './key-advice';
import { isProved } from './watermark-advice';

/** Below this, reading everything takes a second or so. */
const LARGE = 100_000;

export interface StrategyAdvice {
  settings: NewSettings;
  reasons: string[];
  warnings: string[];
}

export function adviseStrategy(evidence: Evidence, key: KeyAdvice, candidates: WatermarkCandidate[]): StrategyAdvice {
  const { object } = evidence;
  const cause = settingThatNeedsKey(object);
  if (cause && key.key.length === 0) {
    const settings = {
      mergeStrategy: 'full',
      ...fullLoadSettings({ ...object, mergeStrategy: 'full' }),
      deletes: undefined,
    };
    const reason = `\`${cause}: ${object[cause]}\` needs a key, and none can be relied on. A full load needs none.`;
    return { settings, reasons: [reason], warnings: [] };
  }
  const hasWatermark = object.origins.settings.has('watermark');
  if (hasWatermark && !object.watermark && !usesSetting(object, 'watermark')) {
    return {
      settings: { watermark: undefined },
      reasons: ['This load uses no watermark, and that field cannot be one.'],
      warnings: [],
    };
  }
  const isChosen = object.origins.settings.has('mergeStrategy') || object.origins.settings.has('loadStrategy');
  return isChosen ? completeChoice(evidence, key, candidates) : chooseFreely(evidence, key, candidates[0]);
}

function chooseFreely(evidence: Evidence, key: KeyAdvice, best: WatermarkCandidate | undefined): StrategyAdvice {
  const { object } = evidence;
  const obstacle = whyFull(evidence, key, best);
  if (obstacle !== undefined || !best) {
    return { settings: {}, reasons: [`Stay with \`full\`, which misses nothing: ${obstacle}.`], warnings: [] };
  }
  const reasons = [`Load incrementally: a full load reads about ${rowsText(sizeOf(evidence))} each time.`];
  const settings = { mergeStrategy: 'incremental', ...watermarkSettings(object, best) };
  const warnings = watermarkWarnings(evidence, best);
  if (object.deletes) return { settings, reasons, warnings };
  reasons.push(
    'A watermark shows no deletions. `deletes: hard` finds them by comparing keys, so the copy stays exact.',
  );
  return { settings: { ...settings, deletes: 'hard' }, reasons, warnings };
}

/** As a clause. */
function whyFull(evidence: Evidence, key: KeyAdvice, best: WatermarkCandidate | undefined): string | undefined {
  const { object, tracksWrites } = evidence;
  const { kind, estimatedRows } = object.metadata;
  if (kind === 'file') return 'a file is read whole in any case';
  if (tracksWrites && kind === 'table' && key.enforced)
    return 'it fetches only the changed rows, by their transaction ids';
  const isSized = estimatedRows !== undefined || evidence.measures?.complete;
  if (isSized && sizeOf(evidence) < LARGE)
    return `it is small (${rowsText(sizeOf(evidence))}), so reading less would gain little`;
  if (!best || !isProved(best)) return 'no field is known to move on every update';
  if (best.nulls !== 0) return `${ticked(best.field)} has NULLs`;
  if (!key.enforced) return 'the source enforces no key to merge by';
  if (sizeOf(evidence) < LARGE) return 'the source has no estimate of its size';
  if (object.watermark && object.watermark.field !== best.field) return 'the catalog names another watermark';
  if (object.where) return 'a row can come to pass `where` with no new stamp';
  const unseen = unstampedFields(evidence, 'onDelete', ['set null', 'set default']);
  return unseen && `deleting a parent row changes ${unseen} with no new stamp`;
}

/** The catalog has a strategy, which stays unless it can't work. */
function completeChoice(evidence: Evidence, key: KeyAdvice, candidates: WatermarkCandidate[]): StrategyAdvice {
  const { object } = evidence;
  const { mergeStrategy, watermark, origins } = object;
  const reasons = [
    `\`mergeStrategy: ${mergeStrategy}\` with \`loadStrategy: ${object.loadStrategy}\` is the catalog's choice.`,
  ];
  const [best] = candidates;
  if (!usesSetting(object, 'watermark')) {
    if (best && whyFull(evidence, key, best) === undefined)
      reasons.push(`An incremental load by ${ticked(best.field)} would read less.`);
    return { settings: {}, reasons, warnings: [] };
  }
  const field = object.fields.find(({ metadata }) => metadata.name === watermark?.field);
  if (field && !isNeverWatermark(object, field)) {
    const own = candidates.find((it) => it.field === field.metadata.name) ?? { field: field.metadata.name };
    return { settings: {}, reasons, warnings: choiceWarnings(evidence, own) };
  }
  const written = settingOf(origins, 'watermark');
  if (written === undefined && (!needsWatermark(mergeStrategy) || isFileSet(object))) {
    return { settings: {}, reasons, warnings: deletesWarnings(object) };
  }
  if (written !== undefined)
    reasons.push(`${ticked(written)} does not say when a row was written, so it is no watermark.`);
  const usable = candidates.find((it) => suits(object, it));
  if (usable) {
    const warnings = choiceWarnings(evidence, usable);
    return { settings: watermarkSettings(object, usable), reasons, warnings };
  }
  if (key.repeats) {
    const warning = 'No field seems to tell the latest row of a key. Set `watermark` to the one that does.';
    return { settings: {}, reasons, warnings: [warning] };
  }
  const reason = 'No field without NULLs seems to move on every update, so use a full load, which misses nothing.';
  return { settings: fullLoadSettings(object), reasons: [...reasons.slice(1), reason], warnings: [] };
}

/** Where each row is written once, or all are read, the time of its arrival will do. */
function suits(object: CatalogObject, candidate: WatermarkCandidate): boolean {
  if (candidate.nulls !== 0) return false;
  return candidate.evidence !== 'namedAsAdded' || !missesUpdates(object);
}

function missesUpdates({ mergeStrategy, loadStrategy }: CatalogObject): boolean {
  return loadStrategy === 'incremental' && mergeStrategy !== 'append';
}

/** A lookback is a duration for a time and a count for an integer. */
function watermarkSettings({ origins, metadata }: CatalogObject, { field }: WatermarkCandidate): NewSettings {
  const lookback = settingOf(origins, 'lookback');
  const isInteger = metadata.fields.some((it) => it.name === field && watermarkKind(it) === 'integer');
  return { watermark: field, ...(lookback && 'count' in lookback !== isInteger && { lookback: undefined }) };
}

function choiceWarnings(evidence: Evidence, candidate: WatermarkCandidate | { field: string }): string[] {
  return missesUpdates(evidence.object)
    ? [...watermarkWarnings(evidence, candidate), ...deletesWarnings(evidence.object)]
    : [];
}

function watermarkWarnings(evidence: Evidence, candidate: WatermarkCandidate | { field: string }): string[] {
  const name = ticked(candidate.field);
  if (!('evidence' in candidate && isProved(candidate))) {
    return [
      `Nothing in the source shows that ${name} moves on every update. An update that leaves it alone is missed; a full load finds it.`,
    ];
  }
  const unseen = unstampedFields(evidence, 'onUpdate', ['cascade', 'set null', 'set default']);
  return unseen
    ? [`A change of a parent's key reaches ${unseen} without moving ${name}. Run a load in full after one.`]
    : [];
}

function deletesWarnings(object: CatalogObject): string[] {
  if (object.deletes || object.mergeStrategy === 'append') return [];
  if (deletesOf(object, object.loadStrategy !== 'incremental') !== 'ignore') return [];
  return [
    'Rows that the source deletes stay in the target. Set `deletes: hard` to follow them, or `ignore` if that is meant.',
  ];
}

/** The fields that foreign keys change behind the stamp's back, as a list; undefined where there are none. */
function unstampedFields(
  { rules, structure }: Evidence,
  event: 'onUpdate' | 'onDelete',
  actions: ReferenceAction[],
): string | undefined {
  const keys = rules?.skippedByCascades ? (structure?.foreignKeys ?? []) : [];
  const fields = keys.filter((key) => actions.includes(key[event])).flatMap((key) => key.fields);
  return fields.length > 0 ? listed(fields.map(ticked)) : undefined;
}

/** An estimate can lag far behind the table. */
function sizeOf({ object, measures }: Evidence): number {
  return measures?.complete ? measures.rows : Math.max(measures?.rows ?? 0, object.metadata.estimatedRows ?? 0);
}
