/** What a kind of source declares. The catalog and the engine go by this, and never by a kind's name. */
import type { Variables } from '../../common/variables';
import type { Dialect } from '../../sql/filter';
import type { SourceKind } from './metadata';
import type { TakeRows } from './query-rows';
import type { Keywords, UrlSyntax } from './server-url';
import type { Session } from './session';
import type { SharedResources } from './shared-resources';
import type { Source } from './source';
import type { Upload } from './upload';

/** A connection of the catalog with its variables filled in. It can hold a password: show `describeEndpoint` of it. */
export interface Endpoint {
  kind: SourceKind;
  /** The connection's name in the catalog. */
  name: string;
}

/** The editor loads this too, so it imports no client library: that is the driver's. */
export interface Connector<E extends Endpoint = Endpoint> {
  /** Stored in metadata files, so it never changes. */
  kind: SourceKind;
  /** How its connections begin, in lower case. */
  prefixes: string[];
  example: string;
  /** Of a server, whose connections can hold a password. */
  url?: UrlSyntax;
  /** The variables with secrets that it reads though a connection does not name them. */
  variables?: string[];
  /** The SQL that its filters are written in. */
  dialect: Dialect;
  capabilities: Capabilities;
  /** Throws a `Failure` for a text that no values of its variables could fix. Those stand in it as `HIDDEN`. */
  check(text: string): void;
  resolve(connection: WrittenConnection): Omit<E, keyof Endpoint>;
  /** Where it points, without a password. */
  address(endpoint: E): string;
  /** The same for every login, where `address` names one. */
  place?(endpoint: E): string;
  /** The folder of a database that runs inside Tidemark's process. */
  folder?(endpoint: E): string;
  /** Of a store that `publish` can write to. Its driver has `beginUpload`. */
  destination?: Destination<E>;
  driver(): Promise<Driver<E>>;
}

/** As a connector's own `check` and `resolve`, for the URL of one file. */
export interface Destination<E extends Endpoint> {
  check(text: string): void;
  /** `connections` are the catalog's of this kind. */
  resolve(file: WrittenConnection, connections: CatalogConnection[]): Omit<E, keyof Endpoint>;
  /** The URL without its settings. */
  name(file: E): string;
}

export interface CatalogConnection {
  name: string;
  /** With its variables filled in, and `HIDDEN` for those that are not set. */
  text: string;
  /** Fails where a variable is not set, and names the connection in any failure. */
  use<T>(read: (written: WrittenConnection) => T): T;
}

export interface Capabilities {
  /** Its driver has `openSession`, so it can be a target or a sandbox. */
  writable: boolean;
  /** It has one session, which serves one process and is never lost. */
  singleSession: boolean;
  /** Types come from scanning the values, so one new value can change a field's type. */
  infersTypes: boolean;
  /** It can send rows in COPY's binary format. */
  binaryRows: boolean;
  /** A reading can tell which rows were written since an earlier one. */
  tracksWrites: boolean;
  /** Its sources have `describeQuery`, and so can have query objects. */
  runsQueries?: boolean;
  /** Its sources have `changeLog`, and so can have `loadStrategy: log`. */
  hasLog?: boolean;
}

export interface WrittenConnection {
  /** With its variables filled in. */
  text: string;
  /** The parts of a URL, in which a variable's value needs no escaping. */
  keywords(syntax: UrlSyntax): Keywords;
  /** For a URL of another syntax: it has stand-ins for its variables, which `reveal` replaces in a part. */
  parts: { url: string; reveal: (part: string) => string };
  variables: Variables;
  /** The catalog's, from which a relative path starts. */
  folder: string;
}

export interface OpenOptions {
  /** Cancels the running statement; pending and later calls reject. */
  signal?: AbortSignal;
}

export interface SourceOptions extends OpenOptions {
  /** The run's. It outlasts the source. */
  shared?: SharedResources;
}

export interface SessionOptions extends OpenOptions {
  /** What becomes of an embedded database that does not exist yet. Without it, that is a failure. */
  create?: 'yes' | 'in-memory';
}

export interface Driver<E extends Endpoint = Endpoint> {
  openSource(endpoint: E, options: SourceOptions): Promise<Source>;
  /** Calls `take` at least once if the result has columns. Answers with the number of rows returned or changed. */
  runQuery(endpoint: E, sql: string, take: TakeRows, options: OpenOptions): Promise<number>;
  openSession?(endpoint: E, options: SessionOptions): Promise<Session>;
  beginUpload?(file: E, options: OpenOptions): Promise<Upload>;
  /** Of a database that is created at its first use. */
  exists?(endpoint: E): boolean;
  /** Of one that serves a single process: whether a process has it open. */
  isInUse?(endpoint: E): boolean;
}
