import type { Profile } from '../../../server/src/protocol/levels';
import { counted } from '../../src/common/wording';

export function summary({ rows, rowsEstimated, rejected, exact, takenAt }: Profile): string {
  const parts = [
    `${rowsEstimated ? '~' : ''}${counted(rows, 'row')}`,
    rejected > 0 && `${rejected.toLocaleString()} rejected`,
    exact ? 'exact' : 'estimated',
    new Date(takenAt).toLocaleString(),
  ];
  return parts.filter(Boolean).join(' · ');
}
