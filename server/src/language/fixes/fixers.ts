import type { Code } from '../../catalog/diagnostics/codes';
import * as drift from './drift-fixes';
import type { Fixer } from './fix';
import * as levels from './level-fixes';
import * as names from './name-fixes';
import * as replications from './replication-fixes';
import * as settings from './setting-fixes';
import { repairLine } from './syntax-fixes';
import * as texts from './text-fixes';
import * as workspaces from './workspace-fixes';

const NEAREST = { offers: 'Take the nearest name.', fixers: [names.nearestChoice] };
const WATERMARK = {
  offers: 'Choose a likely watermark; use a full load.',
  fixers: [settings.chooseWatermark, settings.useFullLoad],
};
const STAGING_FIELD = { offers: 'Choose a likely field.', fixers: [replications.chooseStagingField] };

/** The quick fixes of each code, in the order shown. `offers` goes into the reference. */
export const FIXERS: Partial<Record<Code, { offers: string; fixers: Fixer[] }>> = {
  'yaml-syntax': { offers: 'Quote a glob or a value; use plain spaces.', fixers: [repairLine] },
  'unknown-key': {
    offers: 'Take the nearest key; add the space after a colon; remove the key.',
    fixers: [names.nearestChoice, texts.spaceAfterColon, settings.removeKey],
  },
  'invalid-value': { offers: 'Take one of the choices.', fixers: [names.everyChoice, names.likelyType] },
  'duplicate-key': { offers: 'Remove this one.', fixers: [texts.removeDuplicate] },
  'unknown-connection': {
    offers: 'Take the nearest name; set `connection`.',
    fixers: [names.nearestConnection, settings.chooseConnection],
  },
  'plain-password': { offers: 'Replace it with `${NAME}`.', fixers: [texts.usePasswordVariable] },
  'unknown-object': {
    offers: 'Follow a rename; take the nearest name; remove the entry.',
    fixers: [drift.followObjectRename, names.nearestObject, settings.removeKey],
  },
  'unknown-field': {
    offers: 'Follow a rename on every line; disable what replaced it; take the nearest name.',
    fixers: [drift.followFieldRename, drift.settleGoneField, drift.guessField],
  },
  'unknown-type': { offers: 'Take the nearest type.', fixers: [names.likelyType] },
  'ambiguous-name': { offers: 'Take one of the exact names.', fixers: [names.eachChoice] },
  'missing-key': { offers: 'Choose a likely key.', fixers: [settings.chooseKey, replications.chooseStagingField] },
  'missing-setting': STAGING_FIELD,
  'unordered-type': STAGING_FIELD,
  'unknown-warehouse': {
    offers: 'Take the nearest name; define it.',
    fixers: [names.nearestChoice, replications.defineWarehouse],
  },
  'unknown-source': NEAREST,
  'unknown-replication': NEAREST,
  'unknown-workspace': NEAREST,
  'unknown-table': NEAREST,
  'unknown-template': {
    offers: 'Take the nearest name; define it.',
    fixers: [names.nearestChoice, workspaces.defineTemplate],
  },
  'disabled-object': { offers: 'Enable the object.', fixers: [workspaces.enableChosenObject] },
  'missing-secret': { offers: 'Take it from a variable.', fixers: [workspaces.addMaskSecret] },
  'personal-data': { offers: 'Mask the fields; keep them unmasked.', fixers: [workspaces.maskPersonalData] },
  'flag-overlap': { offers: 'Take the flag out.', fixers: [replications.dropSharedFlags] },
  'schema-conflict': { offers: "Take a schema of the replication's own.", fixers: [replications.ownSchema] },
  'missing-watermark': WATERMARK,
  'watermark-type': WATERMARK,
  'lookback-type': { offers: 'Add a unit; remove it.', fixers: [settings.fixLookback] },
  'disabled-field': { offers: 'Enable the field.', fixers: [settings.enableField] },
  'no-fields': { offers: 'Disable the object.', fixers: [settings.disableObject] },
  'target-collision': {
    offers: 'Set `table`, `schema` or `as`; disable the field; remove the suffix.',
    fixers: [settings.avoidCollision, replications.defaultSuffix],
  },
  'level-locked': { offers: 'Take the allowed level; unlock.', fixers: [levels.takeAllowedLevel, levels.unlock] },
  'not-a-condition': { offers: 'Remove a leading `where` or a final `;`.', fixers: [texts.trimStatement] },
  'filter-cut': { offers: 'Quote the whole filter.', fixers: [texts.quoteCutFilter] },
  'quoted-parameter': { offers: 'Remove the quotes.', fixers: [texts.unquoteParameter] },
  'missing-parameter': {
    offers: 'Take the nearest name; define it.',
    fixers: [names.nearestParameter, settings.defineParameter],
  },
  'ambiguous-date': { offers: 'Write either reading year first.', fixers: [names.eachChoice] },
  'moving-filter': { offers: 'Set `loadStrategy: full`.', fixers: [settings.loadInFull] },
  'log-unfit': { offers: 'Set `loadStrategy: full`.', fixers: [settings.loadInFull] },
  'deletes-with-append': { offers: 'Remove the key.', fixers: [settings.removeKey] },
  'no-effect': { offers: 'Remove the key.', fixers: [settings.removeKey] },
};
