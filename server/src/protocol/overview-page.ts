/** What passes between the Overview and its panel. */
import type { State, StatusLine } from './operations';
import type { RecentRun } from './overview';

export interface OverviewPage {
  calls: {
    /** Without `again`, a reading that is still current will do. */
    overview: { params: { again: boolean }; result: Overview & { show?: string } };
    /** By an action's `id`. */
    act: { params: { id: string }; result: void };
  };
  events: 'changed';
}

export interface Overview {
  origin: string;
  /** ISO 8601. */
  readAt: string;
  verdict: { tone: Tone; text: string };
  counts: Record<State, number>;
  cards: OverviewCard[];
  /** The worst first. */
  rows: OverviewRow[];
}

export type Tone = 'error' | 'warning' | 'ok' | 'none';

export interface OverviewAction {
  id: string;
  label: string;
}

export interface OverviewCard {
  title: string;
  tone: Tone;
  /** `at` is a time in ISO 8601, which the page words. `row` is the key of the row that the item leads to. */
  items: { text: string; at?: string; row?: string }[];
  /** What it says with no item. */
  empty: string;
  action?: OverviewAction;
}

export interface OverviewRow extends Pick<StatusLine, 'name' | 'kind' | 'state' | 'lastSuccess' | 'rows'> {
  key: string;
  isRunning: boolean;
  /** It is amiss in a way that its state does not show. */
  hasWarning: boolean;
  notes: string[];
  recent: RecentRun[];
  actions: OverviewAction[];
}
