import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { startProxy, type TcpProxy } from '../support/proxy';
import { until } from '../support/until';

function watch(socket: Socket) {
  const end = { socket, text: '', closed: false };
  socket.on('data', (packet) => (end.text += packet.toString()));
  socket.on('error', () => undefined);
  socket.on('close', () => (end.closed = true));
  return end;
}

describe('the proxy', () => {
  let server: Server;
  let proxy: TcpProxy;

  beforeEach(async () => {
    server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    proxy = await startProxy((server.address() as AddressInfo).port);
  });

  afterEach(async () => {
    await proxy.close();
    server.close();
  });

  async function open() {
    const near = watch(connect(proxy.port, '127.0.0.1'));
    const [socket] = (await once(server, 'connection')) as [Socket];
    return { near, far: watch(socket) };
  }

  it('cuts after a number of bytes', async () => {
    const { near, far } = await open();
    void proxy.at({ afterBytes: 4 }, (link) => link.cut());
    near.socket.write('0123456789');
    await until('both ends to close', () => near.closed && far.closed);
    assert.equal(far.text, '0123');
  });

  it('finds text that is split over packets, and can deliver it', async () => {
    const { near, far } = await open();
    void proxy.at({ seeing: /commit/i, delivered: true }, (link) => link.cut());
    near.socket.write('COM');
    await until('the first packet', () => far.text === 'COM');
    near.socket.write('MIT');
    await until('the cut', () => far.closed);
    assert.equal(far.text, 'COMMIT');
  });

  it('holds back bytes and a close while it stalls, and loses neither', async () => {
    const { near, far } = await open();
    const stalled = proxy.at({ seeing: 'b', direction: 'toServer' }, (link) => link.stall());
    near.socket.end('abc');
    await stalled;
    const other = await open();
    other.near.socket.end('x');
    await until('the other connection', () => other.far.closed);
    assert.deepEqual([far.text, far.closed], ['', false]);
    proxy.resume();
    await until('the close', () => far.closed && proxy.links.size === 0);
    assert.equal(far.text, 'abc');
  });

  it('refuses new connections until it resumes', async () => {
    proxy.refuse();
    const refused = watch(connect(proxy.port, '127.0.0.1'));
    await until('the reset', () => refused.closed);
    proxy.resume();
    const { near, far } = await open();
    far.socket.end('x'.repeat(5_000_000));
    await until('the answer', () => near.closed);
    assert.equal(near.text.length, 5_000_000);
  });
});
