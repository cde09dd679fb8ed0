/** Everything that passes between a panel and its page. No secret and no connection text is ever among it. */
import type { CatalogChange } from './edits';
import type { CatalogGrid, ObjectDetails, ObjectId } from './grid';
import type { ReplicationForm } from './grid-replications';
import type { RunsRequest } from './jobs';
import type { AuditReport, LevelResults, LevelSettings } from './levels';
import type { LineagePage } from './lineage';
import type { OverviewPage } from './overview-page';
import type { ReplicationResults } from './replications';
import type { ObjectProgress, ObjectReport, Outcome, RunReport } from './runs';
import type { PopulatePage } from './workspace-form';

export type PickedSetting = 'mergeStrategy' | 'deletes' | 'loadStrategy' | 'watermark' | 'candidateKey';
export type DataSide = 'source' | 'target' | 'sample';

export interface PageRange {
  offset: number;
  limit: number;
  /** The user did not ask for this reading, so it saves no file. */
  unasked?: boolean;
}

export interface DataPage {
  /** A report's columns have no type. */
  columns: { name: string; type?: string }[];
  rows: (string | null)[][];
  more: boolean;
  /** The rows of all pages, where that is known. */
  total?: number;
  /** A finished report, which reading again would not bring up to date. */
  isFinal?: boolean;
  /** The labels of the buttons above the rows. */
  actions?: string[];
  /** Which environment and database the rows are from, in words. */
  origin: string;
}

/** `title` and `totals` are worded as in the Runs view. */
export interface MonitoredRun extends Omit<RunReport, 'objects' | 'progress'> {
  title: string;
  totals: string;
  restartable: boolean;
  /** The labels of the commands that its messages name. */
  remedies: string[];
  /** Those that have ended, then the others. */
  objects: MonitoredObject[];
}

export type MonitoredObject = Omit<ObjectReport, 'status'> & {
  status: Outcome | ObjectProgress['phase'] | 'running' | 'rolled back' | 'done earlier';
};

export type MonitorFilter = Pick<RunsRequest, 'status' | 'kind' | 'search' | 'since'>;

/** By folder in client/webview: what the page may ask of its panel, and what the panel tells it unasked. */
export interface Webviews {
  'metadata-catalog': {
    calls: {
      grid: { params: null; result: CatalogGrid & { advanced: boolean; show?: ObjectId } };
      details: { params: ObjectId; result: ObjectDetails | null };
      change: { params: CatalogChange[]; result: void };
      pick: { params: { setting: PickedSetting; objects: ObjectId[] }; result: void };
      level: { params: ObjectId[]; result: void };
      profile: { params: ObjectId; result: void };
      history: { params: 'undo' | 'redo'; result: void };
      extract: { params: { source: string }; result: void };
      preview: { params: ObjectId & { from: DataSide }; result: void };
      openFile: { params: { file: string; line: number }; result: void };
    };
    events: 'changed';
  };
  'level-control': {
    calls: {
      /** From the files alone, so that they show while the target cannot be reached. */
      settings: { params: null; result: LevelSettings };
      audit: { params: null; result: AuditReport };
      /** Null when the user backs out. */
      apply: { params: { settings: Partial<LevelSettings>; reason?: string }; result: AuditReport | null };
    };
    events: 'changed' | 'settingsChanged';
  };
  'replication-settings': {
    calls: {
      form: { params: null; result: ReplicationForm | null };
      /** Turns the form to a table, or back to the replication. */
      show: { params: { table?: string }; result: void };
      /** Null in an untrusted workspace. */
      status: { params: null; result: ReplicationResults['replicationStatus'] | null };
      /** What the changes that wait for Apply will do. Empty when none waits. */
      pending: { params: null; result: string[] };
      settle: { params: 'apply' | 'discard'; result: void };
      /** `deactivates` names what the change switches off, and has it confirmed first. */
      change: { params: { path: string[]; value?: string | string[]; deactivates?: string }; result: void };
      command: { params: 'merge' | 'addStagingTables' | 'revealInFile' | 'refreshReplications'; result: void };
    };
    events: 'changed' | 'statusChanged';
  };
  'populate-workspace': PopulatePage;
  monitor: {
    calls: {
      /** Newest first. `origin` names the environment and the target. */
      runs: {
        params: MonitorFilter & PageRange;
        result: { origin: string; runs: MonitoredRun[]; total: number; partial: boolean };
      };
      /** Those that are going, which takes no reading. */
      running: { params: null; result: MonitoredRun[] };
      remedy: { params: { runId: string; label: string }; result: void };
      rejects: { params: { runId: string }; result: void };
      abort: { params: { runId: string }; result: void };
      restart: { params: { runId: string }; result: void };
    };
    events: 'changed' | 'progressed';
  };
  overview: OverviewPage;
  lineage: LineagePage;
  profile: {
    calls: { profile: { params: { exact: boolean }; result: LevelResults['profile'] } };
    events: 'changed';
  };
  data: {
    calls: { page: { params: PageRange; result: DataPage }; act: { params: string; result: void } };
    /** `outdated` keeps the page that is showing. */
    events: 'changed' | 'outdated';
  };
}

export type WebviewName = keyof Webviews;
export type CallName<V extends WebviewName> = keyof Webviews[V]['calls'] & string;
type Part<Call, Key extends string> = Call extends Record<Key, infer T> ? T : never;
export type CallParams<V extends WebviewName, C extends CallName<V>> = Part<Webviews[V]['calls'][C], 'params'>;
export type CallResult<V extends WebviewName, C extends CallName<V>> = Part<Webviews[V]['calls'][C], 'result'>;

export interface PageMessage {
  id: number;
  call: string;
  params: unknown;
}

export type PanelMessage = { id: number; result: unknown } | { id: number; error: string } | { event: string };
