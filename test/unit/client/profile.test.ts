import assert from 'node:assert/strict';
import { summary } from '../../../client/webview/profile/summary';
import type { Profile } from '../../../server/src/protocol/levels';

describe("the Profile panel's summary", () => {
  const sampled: Profile = {
    takenAt: '2024-01-01T00:00:00Z',
    rows: 2_000_000,
    exact: false,
    sampledRows: 30_000,
    rejected: 0,
    fields: [],
  };

  it('marks the row count only where the rows were not counted', () => {
    assert.match(summary({ ...sampled, rowsEstimated: true }), /^~2,000,000 rows · estimated/);
    assert.match(summary(sampled), /^2,000,000 rows · estimated/);
  });
});
