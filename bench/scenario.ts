import type { PostgresServer } from '../test/support/postgres';

/** What a scenario is given. */
export interface Setting {
  /** Starts the server at the first call. */
  postgres: () => Promise<PostgresServer>;
  /** An empty folder of the scenario's own. */
  folder: string;
  rows: number;
}

/** What a scenario that loads data runs with. */
export interface Bench extends Setting {
  server: PostgresServer;
}

export interface Measurement {
  seconds: number;
  /** Peak resident memory, where it was measured. */
  megabytes?: number;
  /** The seconds of each load, where a turn has several. Each gets a ratio of its own. */
  parts?: Record<string, number>;
}

/** One side of a comparison. Each `run` sets up, times the work, and throws unless the outcome is right. */
export interface Contender {
  name: string;
  run(): Promise<Measurement>;
  close?(): void;
}

export interface Contenders {
  tidemark: Contender;
  peer: Contender;
  /** The bare statements that the job can't do without. No goal below their ratio is within reach. */
  floor?: Contender;
  /** Another tool that does the job. Its ratio to the peer is stated. */
  rival?: Contender;
  /** Tidemark on `growth` times the input, where it may take at most that many times as long. */
  larger?: Contender & { growth: number };
}

export interface Scenario {
  name: string;
  description: string;
  /** The most that Tidemark may take: a multiple of the peer's time, and memory. With no goal, the ratio is only stated. */
  goals: { ratio?: number; megabytes?: number };
  /** Its turns without `--runs`, where five would take too long. */
  runs?: number;
  prepare(setting: Setting): Promise<Contenders>;
}
