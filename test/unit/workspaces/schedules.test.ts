import assert from 'node:assert/strict';
import { nextSlots, slotsBetween } from '../../../server/src/catalog/schema/schedules';

const next = (schedule, from, count, timezone = 'Europe/Berlin') =>
  nextSlots({ schedule, timezone }, new Date(`${from}Z`), count).map((slot) => slot.toISOString().slice(5, 16));

describe('the slots of a schedule', () => {
  it('fire once after an hour that the clocks skip', () => {
    assert.deepEqual(next('30 2 * * *', '2027-03-27T00:00', 3), ['03-27T01:30', '03-28T01:00', '03-29T00:30']);
    assert.deepEqual(next('*/30 * * * *', '2027-03-28T00:00', 3), ['03-28T00:30', '03-28T01:00', '03-28T01:30']);
    assert.deepEqual(next('30 2 * * *', '2027-03-14T00:00', 1, 'America/New_York'), ['03-14T07:00']);
  });

  it('fire once in an hour that the clocks repeat', () => {
    assert.deepEqual(next('30 2 * * *', '2027-10-31T00:00', 2), ['10-31T00:30', '11-01T01:30']);
    assert.deepEqual(next('30 2 * * *', '2027-10-31T01:10', 1), ['11-01T01:30']);
  });

  it('are one for a date-time, in the zone unless it has an offset', () => {
    assert.deepEqual(next('2027-07-01T12:00', '2027-01-01T00:00', 2), ['07-01T10:00']);
    assert.deepEqual(next('2027-07-01T12:00:00-03:00', '2027-01-01T00:00', 2), ['07-01T15:00']);
    assert.deepEqual(next('2027-07-01T12:00Z', '2027-08-01T00:00', 2), []);
  });

  it('include the end of a period and not its start', () => {
    const [start, end] = [new Date('2027-01-01T01:00Z'), new Date('2027-01-01T02:00Z')];
    assert.deepEqual(slotsBetween({ schedule: '0 * * * *', timezone: 'UTC' }, start, end), [end]);
  });
});
