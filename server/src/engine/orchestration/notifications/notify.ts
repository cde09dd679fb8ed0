import { Failure, messageOf } from '../../../protocol/failure';
import type { OperationRequests, OperationResults } from '../../../protocol/operations';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { deliver } from './deliver';

/** Needs no database. */
export async function notify(
  { names }: OperationRequests['notify'],
  context: JobContext,
): Promise<OperationResults['notify']> {
  const project = await Project.open(context);
  const { notifications } = project.catalog;
  if (notifications.size === 0) throw new Failure('The catalog has no notification. Add one under "notifications".');
  const unknown = names.find((name) => !notifications.has(name));
  if (unknown !== undefined)
    throw new Failure(`There is no notification "${unknown}". Use one of: ${[...notifications.keys()].join(', ')}.`);
  const chosen = [...notifications.values()].filter(({ name }) => names.length === 0 || names.includes(name));
  const results = chosen.map((notification) =>
    deliver(notification, { event: 'test', ...project.place, objects: [] }, project, context).then(
      (wasSent) => ({
        name: notification.name,
        status: wasSent ? ('succeeded' as const) : ('skipped' as const),
        error: null,
      }),
      (error: unknown) => ({ name: notification.name, status: 'failed' as const, error: messageOf(error) }),
    ),
  );
  return { notifications: await Promise.all(results) };
}
