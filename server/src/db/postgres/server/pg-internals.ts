/** All that Tidemark uses of pg beyond its documented interface. pg's version is pinned: check this file on raising it. */
import type { Socket } from 'node:net';
import { Client, type ClientConfig, type Connection } from 'pg';

/** pg fills every gap in its configuration from `process.env`, and has no switch for that. It does so synchronously. */
export function isolatedClient(config: ClientConfig): Client {
  const environment = process.env;
  process.env = {};
  try {
    return new Client(config);
  } finally {
    process.env = environment;
  }
}

/** The protocol's messages, as events. */
export function protocolOf(client: Client): Connection {
  return client.connection;
}

export function socketOf(client: Client): Socket {
  return client.connection.stream as Socket;
}

/** As the server, or a pooler, gave it at login. */
export function processIdOf(client: Client): number | undefined {
  return (client as { processID?: number }).processID;
}

export function isReadyForQuery(client: Client): boolean {
  return (client as { readyForQuery?: boolean }).readyForQuery === true;
}

/** Gives `receive` the socket's bytes in place of pg's parser. The answer hands them back, starting with `rest`. */
export function bypassParser({ stream }: Connection, receive: (chunk: Buffer) => void): (rest: Buffer) => void {
  const parsers = stream.listeners('data') as ((chunk: Buffer) => void)[];
  stream.on('data', receive);
  for (const parser of parsers) stream.off('data', parser);
  return (rest) => {
    stream.off('data', receive);
    for (const parser of parsers) stream.on('data', parser);
    for (const parser of parsers) parser(rest);
  };
}
