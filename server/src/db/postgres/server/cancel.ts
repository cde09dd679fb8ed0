import { connect } from 'node:net';
import { serialize } from 'pg-protocol';
import { isSocket, socketPath, type Address } from './addresses';

export interface BackendKey {
  processID: number;
  secretKey: number;
}

const TIMEOUT_MS = 2000;

/** A busy server does not notice a closed socket, so it is told over a second connection to stop the statement. */
export function requestCancel(address: Address, key: BackendKey): void {
  const { via, port } = address;
  const socket = isSocket(address) ? connect(socketPath(via, port)) : connect(port, via);
  socket.setTimeout(TIMEOUT_MS, () => socket.destroy());
  socket.on('error', () => socket.destroy());
  socket.end(serialize.cancel(key.processID, key.secretKey));
  socket.resume();
}
