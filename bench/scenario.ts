import type { PostgresServer } from '../test/support/postgres';

/** What a scenario runs with. */
export interface Bench {
  server: PostgresServer;
  /** An empty folder of the scenario's own. */
  folder: string;
  rows: number;
}

export interface Measurement {
  seconds: number;
  /** Peak resident memory, where it was measured. */
  megabytes?: number;
}

/** One side of a comparison. Each `run` sets up, times the work, and throws unless the outcome is right. */
export interface Contender {
  name: string;
  run(): Promise<Measurement>;
}

export interface Scenario {
  name: string;
  description: string;
  /** The most that Tidemark may take: a multiple of the peer's time, and memory. */
  goals: { ratio: number; megabytes?: number };
  prepare(bench: Bench): Promise<{ tidemark: Contender; peer: Contender }>;
}
