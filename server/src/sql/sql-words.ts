/** The keywords that tell a name's role in a SELECT, in all dialects at once. */

const words = (text: string): string[] => text.trim().split(/\s+/);

export const CLAUSES = words('where group having window order limit offset fetch for');

export const JOINS = words('join straight_join');

/** After a table, these are not its alias. */
export const AFTER_A_TABLE = words(`join straight_join inner left right full cross natural on using tablesample
  use force ignore partition indexed not with`);

export const SELECT_OPTIONS = words(`all distinct distinctrow straight_join high_priority sql_no_cache sql_cache
  sql_small_result sql_big_result sql_buffer_result sql_calc_found_rows`);

/** An operand follows these. */
export const BEFORE_AN_OPERAND = words(`, = == <> != < > <= >= <=> + - * / % | || where and or not on by when then else
  having like ilike distinct case`);

/** Nor is a name after these an alias. */
export const BEFORE_A_VALUE = words(
  'is from zone collate escape div mod xor regexp rlike glob binary interval to match overlaps',
);

/** These can follow an operand. */
export const AFTER_AN_OPERAND = words(`as and or not is in like ilike between when then else end asc desc nulls
  from where group having order limit`);

/** These can stand where a column can. */
export const NOT_COLUMNS = new Set(
  words(`null true false unknown default not case when end all any some distinct exists array row interval binary
  user current_user session_user system_user current_role current_catalog current_schema current_date current_time
  current_timestamp localtime localtimestamp utc_date utc_time utc_timestamp unbounded current normalized document json
  between in like ilike is from select where and or group order nfc nfd nfkc nfkd asymmetric symmetric
  tableoid xmin cmin xmax cmax ctid oid rowid _rowid_ _rowid row_start row_end rank`),
);

/** Their arguments include keywords. */
export const WITH_KEYWORDS =
  /^(extract|convert|timestamp(add|diff)|get_format|normalize|trim|over|weight_string|column_\w+|xml\w+|json\w*|against|operator)$/i;

/** What the database has of its own, and no metadata lists. */
export const SYSTEM_TABLE = /^(pg_|sqlite_|pragma_|dual$|seq_\d|json_each$|json_tree$|dbstat$)/i;

/** Metadata lists no partitions, which are mostly called after their table: `orders_2024_01`, `orders_default`. */
export const PARTITION = /^(.+?)_(?:default|[a-z]?\d\w*)$/;

/** Other names for a table's integer key. */
export const ROW_ID = { postgres: undefined, mysql: /^_rowid$/i, sqlite: /^(rowid|_rowid_|oid)$/i };

/** The database's own tables that hold samples of other tables' values, or their pages. */
export const HOLDS_VALUES =
  /^(pg_stats\w*|pg_statistic\w*|pg_toast_\w+|sqlite_(stat[34]|dbpage|sequence)|column_stat(istic)?s)$/i;

/** PostgreSQL's functions, and its usual extensions', that read whichever table or file an argument names. */
export const READS_BY_TEXT =
  /^(dblink\w*|crosstab\d?|connectby|xpath_table|(query|table|cursor|schema|database)_to_xml\w*|ts_stat|ts_rewrite|pg_read_\w*file|get_raw_page)$/i;
