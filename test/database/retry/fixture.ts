import assert from 'node:assert/strict';
import type { ObjectReport } from '../../../server/src/protocol/runs';
import { jsonOf, type RunningCli } from '../../support/cli';
import { onlyObject, type Project } from '../../support/project';
import { startProxy, type TcpProxy } from '../../support/proxy';

const proxies: TcpProxy[] = [];

/** Leads one of the project's connections through a proxy, and makes the time-out as short as it can be. */
export async function throughProxy(project: Project, variable: string): Promise<TcpProxy> {
  const proxy = await startProxy(Number(new URL(project.env[variable] ?? '').port));
  proxies.push(proxy);
  project.env[variable] = proxy.route(project.env[variable] ?? '');
  project.env.TIDEMARK_PEER_TIMEOUT = '1s';
  return proxy;
}

/** For `afterEach`. */
export async function closeProxies(): Promise<void> {
  await Promise.all(proxies.splice(0).map((proxy) => proxy.close()));
}

/** Calls `act` at the first COMMIT that follows a statement with `after` in it. */
export async function atCommit(
  proxy: TcpProxy,
  { after, delivered }: { after: RegExp; delivered: boolean },
  act: Parameters<TcpProxy['at']>[1],
): Promise<void> {
  await new Promise((resolve) => {
    void proxy.at({ seeing: after, direction: 'toServer', delivered: true }, () =>
      resolve(proxy.at({ seeing: /\Wcommit\0/, direction: 'toServer', delivered }, act)),
    );
  });
}

/** The one object of a `--json` run that must succeed, and its notices. */
export async function succeeded(running: RunningCli): Promise<ObjectReport & { notices: string }> {
  const result = await running.done;
  assert.equal(result.code, 0, result.stdout + result.stderr);
  return { ...onlyObject(jsonOf(result)), notices: result.stderr };
}
