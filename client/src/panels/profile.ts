import { prepareScope } from '../jobs/prepare-scope';
import type { Services } from '../jobs/services';
import { showPanel } from './panel';

export function showProfilePanel(services: Services, folder: string, object: string): void {
  const title = `Profile: ${object}`;
  showPanel({ name: 'profile', subject: [folder, object], title }, (panel) => ({
    // Reading every row can take long, so it gets a notification with Cancel.
    async profile({ exact }) {
      const scope = await prepareScope(services, folder);
      return services.jobs.run(title, 'profile', { object, exact }, scope, { quiet: !exact, signal: panel.closed });
    },
  }));
}
