import type { CatalogObject } from '../../../catalog/model/model';
import type { ObjectStructure } from '../../../db/common/structure';
import type { UpdateRules } from '../../../db/common/updates';
import type { Measures } from './measure';

/** All that is known of one object. */
export interface Evidence {
  object: CatalogObject;
  structure?: ObjectStructure;
  rules?: UpdateRules;
  /** Absent where no row was read. */
  measures?: Measures;
  /** The rows of inheriting tables are read with it, and its keys and triggers do not hold for those. */
  hasHeirs: boolean;
  /** Its source can tell which rows were written since a load. */
  tracksWrites: boolean;
}

export function rowsText(count: number): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? 'row' : 'rows'}`;
}

export function measuredText({ rows, complete }: Measures): string {
  return `${complete ? 'its' : 'the first'} ${rowsText(rows)}`;
}
