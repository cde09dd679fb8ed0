import type { Notice } from '../../../protocol/operations';
import { driftOf, sum } from '../../runtime/reports';

const LINES_SHOWN = 20;
const LONGEST_LINE = 500;

/** A notice as a person reads it, in Slack or in a mail. */
export function wordNotice(notice: Notice): { subject: string; text: string } {
  const { headline, lines } = contentOf(notice);
  const more = lines.length > LINES_SHOWN ? [`... and ${lines.length - LINES_SHOWN} more.`] : [];
  const command =
    'runId' in notice ? notice.runId && `tidemark runs ${notice.runId}` : notice.event === 'stale' && 'tidemark status';
  return {
    subject: `Tidemark (${notice.environment}): ${headline}`.replace(/\s+/g, ' '),
    text: [
      ...lines.slice(0, LINES_SHOWN).map((line) => line.slice(0, LONGEST_LINE)),
      ...more,
      `Target: ${notice.target}`,
      ...(command ? [`For the whole story: ${command}`] : []),
    ].join('\n'),
  };
}

function contentOf(notice: Notice): { headline: string; lines: string[] } {
  if (!('runId' in notice)) {
    const { event, objects } = notice;
    if (event === 'test') return { headline: 'a test', lines: ['Notifications reach you here.'] };
    const subject = objects.length === 1 ? `${objects[0]?.name} is` : `${objects.length} objects are`;
    return { headline: `${subject} stale`, lines: objects.map(({ name, error }) => `${name}: ${error}`) };
  }
  const { event, kind, batch, status, error, objects } = notice;
  const what = batch === undefined ? kind : `batch ${batch}`;
  const named = (textsOf: (object: (typeof objects)[number]) => string[]): string[] =>
    objects.flatMap((object) => textsOf(object).map((text) => `${object.name}: ${text}`));
  const errors = named((object) => object.error?.split('\n') ?? []);
  if (event === 'drift') return { headline: `${what} met drift`, lines: [...named(driftOf), ...errors] };
  if (event === 'failed') {
    return {
      headline: `${what} ${status === 'aborted' ? 'was aborted' : 'failed'}`,
      lines: [...(error?.split('\n') ?? []), ...errors],
    };
  }
  const counts = (['inserted', 'updated', 'deleted'] as const).map(
    (count) => `${sum(objects.map((it) => it[count])).toLocaleString('en')} ${count}`,
  );
  return {
    headline: `${what} ${event}`,
    lines: [`Rows: ${counts.join(', ')}.`, ...named((object) => object.warnings)],
  };
}
