/** A run's messages quote the values of rejected and differing rows, and a field can be disabled after that. */
import type { CatalogObject } from '../../catalog/model/model';
import type { Session } from '../../db/common/session';
import { WITHHELD } from '../../db/common/withheld';
import type { ObjectReport, RunReport } from '../../protocol/runs';
import { disabledAmong } from './held-fields';

type Messages = Pick<ObjectReport, 'name' | 'error' | 'warnings' | 'comparison'>;

/** How a message leads up to a value: `field "card": ...`, or `(id, card) = (...)`. */
const QUOTED_FIELDS = /field "(.*?)": |\(((?:[^()]|\([^()]*\))*)\) ?= ?\(/gs;

/** A stored run as it may be shown under the catalog's `objects`. */
export function withholdDisabled(run: RunReport, objects: CatalogObject[]): RunReport {
  const guarded = objects.filter(({ fields }) => fields.some(({ enabled }) => !enabled));
  if (guarded.length === 0) return run;
  const { error } = withheld({ name: '', error: run.error, warnings: [] }, guarded);
  return { ...run, error, objects: run.objects.map((report) => withheld(report, guarded)) };
}

/** Takes such messages out of the stored history for good. */
export async function purgeHistory(session: Session, object: CatalogObject): Promise<void> {
  const { rows } = await session.query<{ run_id: string; messages: string }>(
    `select run_id, json_build_object('name', name, 'error', error, 'warnings', warnings,
       'comparison', details -> 'comparison') as messages
     from _tidemark.run_objects where name = $1 or strpos(concat(error, warnings), $1) > 0`,
    [object.name],
  );
  for (const { run_id: runId, messages } of rows) {
    const before = JSON.parse(messages) as Messages;
    const after = JSON.stringify(withheld(before, [object]));
    if (after === JSON.stringify(before)) continue;
    await session.query(
      `update _tidemark.run_objects set error = $3::jsonb ->> 'error', warnings = $3::jsonb -> 'warnings',
         details = details || jsonb_strip_nulls(jsonb_build_object('comparison', $3::jsonb -> 'comparison'))
       where run_id = $1 and name = $2`,
      [runId, before.name, after],
    );
  }
  const latest = await session.query<{ kind: string; name: string; error: string }>(
    'select kind, name, error from _tidemark.outcomes where error is not null and (name = $1 or strpos(error, $1) > 0)',
    [object.name],
  );
  for (const { kind, name, error } of latest.rows) {
    const shown = withheld({ name, error, warnings: [] }, [object]).error;
    await session.query('update _tidemark.outcomes set error = $3 where kind = $1 and name = $2', [kind, name, shown]);
  }
}

/** A batch's step repeats the messages of its objects, each after the object's name. */
export function withheld<Report extends Messages>(report: Report, objects: CatalogObject[]): Report {
  const shown = (text: string): string => {
    const about = objects.filter(({ name }) => name === report.name || text.includes(`${name}: `));
    const first = [...text.matchAll(QUOTED_FIELDS)].find(([, field, list]) => {
      const fields = field === undefined ? (list ?? '').split(', ') : [field];
      return about.some(
        (object) => disabledAmong({ fields: fieldsMeant(fields, object), excluded: [] }, object).length > 0,
      );
    });
    return first ? text.slice(0, first.index) + WITHHELD : text;
  };
  const { error, warnings, comparison } = report;
  const differences = comparison?.differences.map((difference) => ({ ...difference, key: shown(difference.key) }));
  return {
    ...report,
    error: error && shown(error),
    warnings: warnings.map(shown),
    ...(comparison && { comparison: { ...comparison, differences } }),
  };
}

/** A message can name a field or a column, and one field's name can be another's column. */
function fieldsMeant(names: string[], { fields }: CatalogObject): string[] {
  return names.flatMap((name) => {
    const meant = fields.filter(({ column, metadata }) => column === name || metadata.name === name);
    return meant.length > 0 ? meant.map(({ metadata }) => metadata.name) : name;
  });
}
