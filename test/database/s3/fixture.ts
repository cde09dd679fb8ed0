import { join } from 'node:path';
import { createProject, type Project } from '../../support/project';
import { startProxy, type TcpProxy } from '../../support/proxy';
import { KEYS, Seaweed } from '../../support/seaweed';

let shared: Promise<Seaweed> | undefined;
const proxies: TcpProxy[] = [];

export function sharedSeaweed(): Promise<Seaweed> {
  return (shared ??= Seaweed.start());
}

afterEach(() => Promise.all(proxies.splice(0).map((proxy) => proxy.close())));
after(async () => (await shared)?.stop());

/** A way to the server that lasts until the test ends, and the requests that have gone through it. */
export async function proxied(): Promise<{ proxy: TcpProxy; endpoint: string; requests: string[] }> {
  const proxy = await startProxy((await sharedSeaweed()).port);
  proxies.push(proxy);
  const requests: string[] = [];
  proxy.on('packet', (packet, direction) => {
    const line = /^[A-Z]+ \/\S*/.exec(packet.toString('latin1', 0, 2000))?.[0];
    if (direction === 'toServer' && line) requests.push(line);
  });
  return { proxy, endpoint: `http://127.0.0.1:${proxy.port}`, requests };
}

/** Its variables have the keys and the server, and its shared files are its own. */
export async function s3Project(sourceSql = ''): Promise<Project> {
  const [project, { endpoint }] = await Promise.all([createProject(sourceSql), sharedSeaweed()]);
  Object.assign(project.env, {
    AWS_ACCESS_KEY_ID: KEYS.accessKeyId,
    AWS_SECRET_ACCESS_KEY: KEYS.secretAccessKey,
    AWS_ENDPOINT_URL: endpoint,
    AWS_SHARED_CREDENTIALS_FILE: join(project.folder, 'credentials'),
    AWS_CONFIG_FILE: join(project.folder, 'config'),
  });
  return project;
}
