import type { NotificationEvent } from '../../protocol/operations';
import type { ScalarNode } from '../yaml/tree';

/** What a loaded table must pass. */
export type Check = { severity: 'error' | 'warning' } & (
  | { kind: 'notNull' | 'unique'; fields: ScalarNode[] }
  | { kind: 'condition'; condition: ScalarNode }
  | { kind: 'minRows'; rows: number }
);

/** Its texts still hold their `${NAME}` references. */
export interface Notification {
  name: string;
  on: NotificationEvent[];
  /** Absent where the catalog gives none that can be used. */
  channel?: { kind: 'webhook' | 'slack'; url: string } | { kind: 'email'; url: string; from: string; to: string[] };
}

export function describeCheck(check: Check): string {
  if (check.kind === 'minRows') return `minRows: ${check.rows}`;
  const subject = check.kind === 'condition' ? [check.condition] : check.fields;
  return `${check.kind}: ${subject.map(({ text }) => text.trim()).join(', ')}`;
}
