export type Severity = 'error' | 'warning' | 'hint';

/** Every diagnostic code, with its usual severity. */
export const CODES = {
  'yaml-syntax': { severity: 'error', explanation: 'The file is not valid YAML. Nothing runs until it is.' },
  'file-too-complex': { severity: 'error', explanation: 'The file is over the limit on size, nesting or aliases.' },
  'newer-version': { severity: 'error', explanation: 'The file is written for a later Tidemark.' },
  'invalid-metadata': { severity: 'error', explanation: 'A file under `metadata/` cannot be read.' },
  'unknown-key': { severity: 'error', explanation: 'No such key or connector option exists at this place.' },
  'invalid-value': { severity: 'error', explanation: 'The key does not take this value.' },
  'duplicate-key': { severity: 'error', explanation: 'One setting is given twice, in one file or in two.' },
  'case-collision': { severity: 'warning', explanation: 'The names of two sources differ only by letter case.' },
  'unknown-connection': { severity: 'error', explanation: 'The name is not listed under `connections`.' },
  'unknown-warehouse': { severity: 'error', explanation: 'The name is not listed under `warehouses`.' },
  'unknown-source': { severity: 'error', explanation: 'The name is not listed under `sources`.' },
  'unknown-replication': { severity: 'error', explanation: 'The name is not listed under `replications`.' },
  'unknown-template': { severity: 'error', explanation: 'The name is not listed under `templates`.' },
  'unknown-workspace': { severity: 'error', explanation: 'The name is not listed under `workspaces`.' },
  'unknown-table': { severity: 'error', explanation: 'A table filter or a hint names no table of the workspace.' },
  'disabled-object': { severity: 'warning', explanation: 'A workspace or a step names an object that is not enabled.' },
  'partial-filter': {
    severity: 'error',
    explanation: 'A table has only some of the fields of a global filter. A warning if the table is then left out.',
  },
  'lost-filter': {
    severity: 'error',
    explanation:
      "A workspace's filter no longer reaches a table, since a field or the table was renamed, removed or disabled.",
  },
  'unfit-mask': {
    severity: 'error',
    explanation:
      "A mask does not fit its field's type, length, NOT NULL or unique key, is on a watermark, differs from its key's, or a generated field would show the real values.",
  },
  'lost-mask': {
    severity: 'error',
    explanation: "A field or table that a workspace's mask matched was renamed or replaced.",
  },
  'missing-secret': { severity: 'error', explanation: 'A mask needs `settings.maskSecret`.' },
  'personal-data': {
    severity: 'hint',
    explanation: 'A workspace copies a field unmasked whose name suggests personal data.',
  },
  'invalid-query': {
    severity: 'error',
    explanation:
      "A query is not one SELECT that only reads, has a table's name, is misplaced, or its file can't be read.",
  },
  'stale-query': {
    severity: 'warning',
    explanation: "The metadata lacks a query's fields, or has those of an earlier text.",
  },
  'revealed-field': { severity: 'error', explanation: "A query's field is made from a disabled or masked one." },
  'unknown-sql-name': {
    severity: 'warning',
    explanation: "A query or a filter's subquery names a table, alias or column that the metadata lacks.",
  },
  'invalid-step': { severity: 'error', explanation: 'A step has no command, two, or a key of another command.' },
  'invalid-check': { severity: 'error', explanation: 'An item under `checks` has no check, or two.' },
  'source-written': { severity: 'error', explanation: 'A `sql` step would run on a connection that a source reads.' },
  'plain-password': {
    severity: 'warning',
    explanation: "A password, a webhook's URL or the mask secret is written in the file, not in a variable.",
  },
  'unknown-object': {
    severity: 'error',
    explanation:
      'The source or the staging schema has no such object. A warning for a glob, also when an object that it matched was removed.',
  },
  'unknown-field': {
    severity: 'error',
    explanation:
      'The object has no such field, or has lost one that `fields` counts on. A warning for a misspelt inherited exclusion.',
  },
  'unknown-type': {
    severity: 'error',
    explanation: "A field's `type` has no schema, and is none of PostgreSQL's own.",
  },
  'ambiguous-name': { severity: 'error', explanation: 'The name fits several objects or fields.' },
  'deletes-with-append': {
    severity: 'error',
    explanation: '`deletes` is `hard` or `soft` under `append`, which never removes a row.',
  },
  'log-unfit': {
    severity: 'error',
    explanation: '`loadStrategy: log` is set on something other than a keyed table of a server that has a log.',
  },
  'missing-key': {
    severity: 'error',
    explanation: 'The strategy or the replication needs a key and the table has none.',
  },
  'missing-watermark': { severity: 'error', explanation: 'The merge strategy needs a `watermark`.' },
  'watermark-type': { severity: 'error', explanation: 'The watermark is not a timestamp, a date or an integer.' },
  'lookback-type': { severity: 'error', explanation: 'The `lookback` is not of the kind that the watermark takes.' },
  'disabled-field': { severity: 'error', explanation: 'A field of the key, of a check, or the watermark is disabled.' },
  'no-fields': { severity: 'error', explanation: 'An enabled object has no enabled field.' },
  'target-collision': { severity: 'error', explanation: 'A name in the target is taken twice, reserved or too long.' },
  'missing-setting': {
    severity: 'error',
    explanation: 'A key that is needed is left out, such as the `changeField` of a replicated table.',
  },
  'unordered-type': { severity: 'error', explanation: 'Records cannot be sorted by a field of this type.' },
  'flag-overlap': {
    severity: 'error',
    explanation: 'A flag stands for two kinds of change, or `<empty>` for a delete.',
  },
  'schema-conflict': {
    severity: 'error',
    explanation: 'A schema under `schemas` is reserved, belongs to a source or a replication, or is read by a source.',
  },
  'level-locked': { severity: 'error', explanation: 'A lock under `settings.levels` does not allow the level.' },
  'sql-syntax': { severity: 'error', explanation: 'The filter is not valid SQL.' },
  'not-a-condition': { severity: 'error', explanation: 'The filter is something more than one condition.' },
  'filter-too-large': { severity: 'error', explanation: 'The filter is over the limit on length or depth.' },
  'filter-cut': { severity: 'error', explanation: 'YAML took the part of a filter after ` #` for a comment.' },
  'quoted-parameter': { severity: 'warning', explanation: 'A parameter in quotes or in a comment is not filled in.' },
  'missing-parameter': { severity: 'warning', explanation: 'The parameter has no value unless the run gives one.' },
  'ambiguous-date': { severity: 'warning', explanation: 'A parameter looks like a date with the year last.' },
  'moving-filter': { severity: 'warning', explanation: 'An incremental load filters by `$run_date` or `$run_time`.' },
  'no-effect': { severity: 'hint', explanation: 'The key is accepted but changes nothing.' },
} as const satisfies Record<string, { severity: Severity; explanation: string }>;

export type Code = keyof typeof CODES;
