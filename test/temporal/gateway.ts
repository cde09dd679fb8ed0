import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer, type OutgoingHttpHeaders } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';

const UNAUTHENTICATED = 16;

/** Stands before the development server, which has neither, and demands a client certificate and an API key. */
export async function startGateway(temporalPort: number, folder: string, apiKey: string) {
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const extensions = ['subjectAltName=DNS:temporal.test', 'basicConstraints=CA:FALSE'].flatMap((it) => ['-addext', it]);
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=temporal.test'.split(' ');
  execFileSync('openssl', [...request, ...extensions, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const pem = { cert: readFileSync(cert), key: readFileSync(key) };
  const upstream = connect(`http://127.0.0.1:${temporalPort}`).on('error', () => undefined);
  const server = createSecureServer({ ...pem, ca: pem.cert, requestCert: true, rejectUnauthorized: true });
  server.on('stream', (stream, { authorization, ...headers }) => {
    stream.on('error', () => undefined);
    if (authorization !== `Bearer ${apiKey}`) {
      const refusal = { 'grpc-status': UNAUTHENTICATED, 'grpc-message': `${authorization} is no key` };
      return stream.respond({ 'content-type': 'application/grpc', ...refusal }, { endStream: true });
    }
    if (upstream.destroyed) return stream.close();
    const passed = upstream.request({ ...headers, ':scheme': 'http' }).on('error', () => stream.close());
    let trailers: OutgoingHttpHeaders = {};
    passed.on('trailers', (given) => (trailers = given));
    passed.on('response', (given) => {
      if (stream.closed || stream.destroyed) return;
      if ('grpc-status' in given) return stream.respond(given, { endStream: true });
      stream.respond(given, { waitForTrailers: true });
      passed.pipe(stream);
    });
    stream.on('wantTrailers', () => stream.sendTrailers(trailers)).on('close', () => passed.close());
    stream.pipe(passed);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.close();
    upstream.destroy();
  };
  return { port: (server.address() as AddressInfo).port, cert, key, close };
}
