import { secondsOf } from '../../common/durations';
import type { Variables } from '../../common/variables';
import { Failure } from '../../protocol/failure';

const PEER_TIMEOUT_VARIABLE = 'TIDEMARK_PEER_TIMEOUT';

const DEFAULT_MS = 60_000;
const CONNECT_MS = 15_000;
const DAY_SECONDS = 86_400;

export interface PeerTimeout {
  /** How long a peer may give no sign of life, where that was set. */
  peerTimeoutMs?: number;
}

export function peerTimeoutFrom(variables: Variables): PeerTimeout {
  const text = variables(PEER_TIMEOUT_VARIABLE)?.trim();
  if (!text) return {};
  const seconds = secondsOf(text) ?? 0;
  if (seconds >= 1 && seconds <= DAY_SECONDS) return { peerTimeoutMs: Math.round(seconds * 1000) };
  throw new Failure(`${PEER_TIMEOUT_VARIABLE} is "${text}". Set it to a duration from \`1s\` to \`1d\`.`);
}

export function peerTimeoutMs(endpoint: PeerTimeout): number {
  return endpoint.peerTimeoutMs ?? DEFAULT_MS;
}

/** `written` is the connection's own `connect_timeout`, in seconds. Zero is no limit. */
export function connectTimeoutMs(endpoint: PeerTimeout, written: string | undefined): number {
  return written ? Math.max(0, Number(written)) * 1000 : Math.min(CONNECT_MS, peerTimeoutMs(endpoint));
}
