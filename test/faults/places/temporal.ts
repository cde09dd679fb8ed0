import { basename } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { RunReport } from '../../../server/src/protocol/runs';
import { jsonOf, startCli, type RunningCli } from '../../support/cli';
import { startProxy } from '../../support/proxy';
import { sharedTemporal, stopSharedTemporal } from '../../temporal/server';
import { Finding } from '../workload';
import { Peer } from './peer';
import type { Site } from './place';
import { locally, objectsIn, type Executor } from './runner';
import { starter } from './servers';

/** After so long, a silent worker's work goes to another. Its heartbeats come every two seconds. */
const PATIENCE = '8s';

const SERVER = starter(async () => [await sharedTemporal(), stopSharedTemporal]);

/** A worker does the work, and one that is killed is replaced. */
export async function temporal(site: Site, variables: Record<string, string>): Promise<Executor> {
  const { port, client } = await site.servers.shared.get(SERVER);
  const proxy = await startProxy(port);
  const name = basename(site.folder);
  const env = { ...variables, QUEUE: name, TEMPORAL: `127.0.0.1:${port}` };
  const caller = await locally(site, env);
  let ended: string | undefined;
  let worker: RunningCli;
  const stop = () => worker.kill('SIGKILL');

  function hire(): void {
    const own = { TEMPORAL: proxy.route(env.TEMPORAL), TIDEMARK_PEER_TIMEOUT: '3s' };
    worker = startCli(site.folder, ['worker'], { ...env, ...own });
    void worker.done.then(({ signal, stderr }) => {
      if (signal === 'SIGKILL') return;
      ended = stderr;
      hire();
    });
  }

  hire();
  process.once('exit', stop);
  const queue = { namespace: 'default', taskQueue: { name }, taskQueueType: 2 };
  while (!ended && (await client.workflowService.describeTaskQueue(queue)).pollers.length === 0) await setTimeout(250);

  return {
    peer: new Peer(proxy),
    start: (args) => ({
      done: caller.start(args, PATIENCE, false).done,
      async kill() {
        stop();
        await worker.done;
        hire();
        return true;
      },
    }),
    async reports(result) {
      if (ended) throw new Finding(`The worker ended by itself:\n${ended.slice(-2000)}`);
      // A caller that has lost sight of its run leaves it going.
      const query = `TaskQueue = '${name}' and ExecutionStatus = 'Running'`;
      while (result.code !== 0 && (await setTimeout(1000).then(() => client.workflow.count(query))).count > 0);
      const steps = objectsIn(result).flatMap(({ runId }) => runId ?? []);
      if (steps.length === 0) return [];
      const { runs } = jsonOf<{ runs: RunReport[] }>(await caller.start(['runs', '--json'], '60s', false).done);
      return runs.filter(({ runId }) => steps.includes(runId)).flatMap(({ objects }) => objects);
    },
    async remove() {
      process.off('exit', stop);
      stop();
      await Promise.all([worker.done, proxy.close()]);
    },
  };
}
