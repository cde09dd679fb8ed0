// The pipe as the smallest Node program: `node node-pipe.mjs CREATE COPY-OUT COPY-IN ADD-KEY`.
import { pipeline } from 'node:stream/promises';
import pg from 'pg';
import copy from 'pg-copy-streams';

async function pipe([create, copyOut, copyIn, addKey]) {
  const clients = [process.env.SOURCE_URL, process.env.TARGET_URL].map((url) => new pg.Client(url));
  const [source, target] = clients;
  await Promise.all(clients.map((client) => client.connect()));
  await target.query(`begin; ${create}`);
  await pipeline(source.query(copy.to(copyOut)), target.query(copy.from(copyIn)));
  await target.query(`${addKey}; commit`);
  await Promise.all(clients.map((client) => client.end()));
}

void pipe(process.argv.slice(2));
