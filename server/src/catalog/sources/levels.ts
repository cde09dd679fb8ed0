import type { Level, LevelSettings } from '../../protocol/levels';
import type { CatalogObject } from '../model/model';
import { LEVEL_DEFAULTS, LEVEL_KEYS } from '../schema/schema';
import { readValue } from '../schema/values';
import type { Entry, TreeNode } from '../yaml/tree';

export type Lock = 'lockToManaged' | 'lockDefault';

export function readLevelSettings(entries: Map<string, Entry>): LevelSettings {
  const written = (key: keyof LevelSettings): TreeNode | undefined => entries.get(key)?.value;
  return {
    lockToManaged: readValue(LEVEL_KEYS.lockToManaged, written('lockToManaged')) ?? LEVEL_DEFAULTS.lockToManaged,
    default: readValue(LEVEL_KEYS.default, written('default')) ?? LEVEL_DEFAULTS.default,
    lockDefault: readValue(LEVEL_KEYS.lockDefault, written('lockDefault')) ?? LEVEL_DEFAULTS.lockDefault,
    sampleProbability:
      readValue(LEVEL_KEYS.sampleProbability, written('sampleProbability')) ?? LEVEL_DEFAULTS.sampleProbability,
  };
}

export function locksAgainst(settings: LevelSettings, level: Level): Lock[] {
  const locks: Lock[] = [];
  if (settings.lockToManaged && level !== 'managed') locks.push('lockToManaged');
  if (settings.lockDefault && level !== settings.default) locks.push('lockDefault');
  return locks;
}

/** Why the locks do not allow a level, with the remedy. Undefined where they do. */
export function levelRefusal(settings: LevelSettings, level: Level): string | undefined {
  const locks = locksAgainst(settings, level);
  if (locks.length === 0) return undefined;
  const cause = locks.includes('lockToManaged')
    ? 'the catalog is locked to `managed`'
    : `the catalog is locked to its default level, \`${settings.default}\``;
  const remedy = locks.map((lock) => `\`${lock}: false\``).join(' and ');
  return `The level \`${level}\` is not allowed: ${cause}. To allow it, set ${remedy} under \`settings.levels\`.`;
}

/** The files can't show that a source was loaded under an earlier default, which it then keeps. */
export function mayBeManaged({ level, levelIsDefault }: Pick<CatalogObject, 'level' | 'levelIsDefault'>): boolean {
  return level === 'managed' || levelIsDefault;
}
