/** Temporal's packages have native code, so they are not bundled: whoever wants them installs them. */
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as activity from '@temporalio/activity';
import type * as client from '@temporalio/client';
import type * as worker from '@temporalio/worker';
import { peerDependencies } from '../../../../../package.json';
import { Failure } from '../../../protocol/failure';

interface Packages {
  activity: typeof activity;
  client: typeof client;
  worker: typeof worker;
}

type Name = keyof Packages | 'workflow';

export interface Installation {
  load<N extends keyof Packages>(name: N): Packages[N];
  resolve(name: Name): string;
}

/** Looks beside Tidemark, and then from the catalog's folder, which is the only place that serves the editor. */
export function findPackages(folder: string, names: Name[]): Installation {
  const places = [__filename, join(folder, 'package.json')].map((file) => createRequire(file));
  const place = places.find((from) => names.every((name) => resolves(from, name)));
  if (place) {
    return {
      load: (name) => place(`@temporalio/${name}`) as Packages[typeof name],
      resolve: (name) => place.resolve(`@temporalio/${name}`),
    };
  }
  const wanted = names.map((name) => `@temporalio/${name}`).join(' ');
  const version = peerDependencies['@temporalio/client'].replace('^', '');
  throw new Failure(
    `This needs Temporal's packages (${version} or later), which are not installed. ` +
      `Run this in the catalog's folder, or where Tidemark is installed:\nnpm install ${wanted}`,
  );
}

function resolves(from: NodeJS.Require, name: Name): boolean {
  try {
    from.resolve(`@temporalio/${name}`);
    return true;
  } catch {
    return false;
  }
}
