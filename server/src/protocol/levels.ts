/** The jobs of level control. */
import type { FailureDetail } from './failure';
import type { Outcome, RowsReport } from './runs';

/** From the one that keeps least to the one that keeps most. */
export const LEVELS = ['addressed', 'registered', 'managed'] as const;
export type Level = (typeof LEVELS)[number];

export interface LevelSettings {
  lockToManaged: boolean;
  default: Level;
  lockDefault: boolean;
  sampleProbability: number;
}

export interface LevelRequests {
  /** Edits the catalog's files and applies the change. With `preview` it only says what it would do. */
  level: { selectors: string[]; level: Level; yes?: boolean; reason?: string; preview?: boolean };
  /** Edits `settings.levels` in the files and records the locks in the target; neither if one is refused. */
  levelSettings: { settings: Partial<LevelSettings>; reason?: string };
  audit: { limit?: number };
  /** With `stored`, only what a load left, and no source is read. */
  profile: { object: string; exact?: boolean; stored?: boolean };
  sample: { object: string; offset: number; limit: number };
  publish: PublishRequest;
}

export interface PublishRequest {
  object: string;
  /** `$name` stands for a parameter, and `$$` for a `$`. */
  to: string;
  /** Where a relative `to` starts. By default the catalog's folder. */
  folder?: string;
  where?: string;
  raw?: boolean;
  parameters?: Record<string, string | string[]>;
}

export interface LevelResults {
  level: LevelReport;
  levelSettings: AuditReport;
  audit: AuditReport;
  profile: Place & { name: string; profile: Profile | null };
  sample: RowsReport;
  publish: Place & { runId: string; status: Outcome; name: string; file: string; rows: number; warnings: string[] };
}

interface Place {
  environment: string;
  target: string;
}

export interface LevelReport extends Place {
  runId: string | null;
  status: Outcome;
  error: string | null;
  failure?: FailureDetail;
  objects: LevelMove[];
}

export interface LevelMove {
  name: string;
  from: Level;
  to: Level;
  /** What a demotion removes, a phrase each: `the table shop.orders (1,000 rows)`. */
  removes: string[];
  status: Outcome;
  error: string | null;
  failure?: FailureDetail;
  warnings: string[];
}

export interface AuditReport extends Place {
  /** Whether the target has recorded that lower levels are in use, which cannot be undone. */
  unlocked: boolean;
  /** False when the target has a role `tidemark_admin` and this login is not a member. */
  mayChange: boolean;
  /** Newest first. */
  entries: AuditEntry[];
}

export interface AuditEntry {
  /** ISO 8601. */
  at: string;
  who: string;
  /** An object's full name, a source's name, or a setting's. */
  subject: string;
  from: string | null;
  to: string;
  reason: string | null;
}

export interface Profile {
  /** ISO 8601. */
  takenAt: string;
  rows: number;
  /** Set when the table was too large to be counted. */
  rowsEstimated?: boolean;
  /** False when the figures come from `sampledRows` of the rows, and so are estimates. */
  exact: boolean;
  sampledRows: number;
  /** The rows that the load which took it rejected. */
  rejected: number;
  fields: FieldProfile[];
}

/** Values are text, as the database prints them. */
export interface FieldProfile {
  name: string;
  type: string;
  nulls: number;
  distinct: number;
  min: string | null;
  max: string | null;
  /** Of numbers. */
  mean?: string | null;
  deviation?: string | null;
  /** Of texts and binary values. */
  lengths?: { min: number; max: number; mean: number };
  top: { value: string; count: number }[];
  /** Over the values of numbers and times, and over the lengths of texts. */
  histogram: { from: string; to: string; count: number }[];
}
