/** What the Replication Settings form asks the language server. */
import type { Problem, ReplicationSummary } from './catalogs';

export interface ReplicationId {
  replication: string;
  /** Its key under `tables`. Absent for the replication as a whole. */
  table?: string;
}

export interface ReplicationForm {
  replication: ReplicationSummary;
  /** The table that the settings are of. Absent also where the one asked for is gone. */
  table?: string;
  settings: FormSetting[];
  /** Those that are not about one of the settings. */
  problems: Problem[];
}

export interface FormSetting {
  /** The key, with a dot where it is nested. */
  name: string;
  /** From the file's root. */
  path: string[];
  description: string;
  choices?: string[];
  isList: boolean;
  /** As written at this place. */
  own?: string[];
  /** What holds without it. */
  inherited?: { values: string[]; from: 'replication' | 'default' };
  problems: Problem[];
}
