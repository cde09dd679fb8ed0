import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileLoad } from '../file-loads';

export const csvLoad = fileLoad({
  name: 'csv-load',
  description: 'one CSV file into an empty PostgreSQL database, with a key',
  goals: { ratio: 1.4, megabytes: 250 },
  deliver: ({ csv, drops }) => copyFileSync(csv, join(drops, 'events.csv')),
});
