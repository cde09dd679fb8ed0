import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';

const open: (() => void)[] = [];

export function closeReceivers(): void {
  open.splice(0).forEach((close) => close());
}

/** A web server on loopback that keeps what is posted to it. `answer` gives each request's status, or none to hang. */
export async function startWebhook(answer: (count: number) => number | undefined = () => 200) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    const status = answer(requests.push({ path: request.url, headers: request.headers, raw, body: JSON.parse(raw) }));
    if (status !== undefined) response.writeHead(status).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  open.push(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    url: `${origin}/hooks/t0ken-of-the-team`,
    requests,
    /** What has arrived since the last call. */
    take: () => requests.splice(0).map(({ body }) => body),
  };
}

/** A mail server on loopback that takes only this password. */
export async function startMailServer(password: string, { hangs = false } = {}) {
  const mails = [];
  const server = new SMTPServer({
    allowInsecureAuth: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 1,
    onConnect: (_session, done) => (hangs ? undefined : done()),
    onAuth: (login, _session, done) =>
      login.password === password ? done(null, { user: login.username }) : done(new Error('No.')),
    onData: (stream, { envelope }, done) =>
      void text(stream).then((raw) => {
        mails.push({ to: envelope.rcptTo.map(({ address }) => address), text: raw.replaceAll('=\r\n', '') });
        done();
      }),
  }).on('error', () => undefined);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  open.push(() => server.close());
  return { port: (server.server.address() as AddressInfo).port, mails };
}
