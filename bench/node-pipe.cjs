// The pipe as the smallest Node program: `node node-pipe.cjs CREATE COPY-OUT COPY-IN ADD-KEY`.
const { pipeline } = require('node:stream/promises');
const { Client } = require('pg');
const copy = require('pg-copy-streams');

async function pipe([create, copyOut, copyIn, addKey]) {
  const clients = [process.env.SOURCE_URL, process.env.TARGET_URL].map((url) => new Client(url));
  const [source, target] = clients;
  await Promise.all(clients.map((client) => client.connect()));
  await target.query(`begin; ${create}`);
  await pipeline(source.query(copy.to(copyOut)), target.query(copy.from(copyIn)));
  await target.query(`${addKey}; commit`);
  await Promise.all(clients.map((client) => client.end()));
}

void pipe(process.argv.slice(2));
