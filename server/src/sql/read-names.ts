/**
 * Follows the names in a query, or in a filter's subqueries, to the source's tables. It goes by tokens, since no one
 * grammar takes every dialect or a half-typed text. What it can't follow is not reported as unknown, and
 * its values are `UNTRACED`.
 */
import {
  bracketTree,
  chainAt,
  is,
  isKeyword,
  isName,
  isSubquery,
  split,
  stringAsName,
  type Item,
} from './bracket-tree';
import type { Dialect } from './filter';
import {
  allOrigins,
  ANYTHING,
  columnsOf,
  distinct,
  originsIn,
  relationNamed,
  renamed,
  sameName,
  scopeIn,
  scopesFrom,
  united,
  UNKNOWN,
  UNTRACED,
  type Column,
  type Columns,
  type CommonTable,
  type FieldOrigin,
  type KnownTable,
  type Scope,
} from './name-scopes';
import { behindCall, behindQualified, type Obstacles } from './obstacles';
import { nameOf } from './parse-query';
import * as words from './sql-words';
import type { Token } from './token-patterns';

/** One name, at the last of its dotted parts. */
export interface NameUse {
  role: 'table' | 'column';
  token: Token;
  name: string;
  qualifier?: string;
  scope: Scope;
  /** It is in a filter, outside any subquery. */
  isOuter: boolean;
  /** Which of its parts surely means nothing. */
  unknown?: { what: 'table' | 'alias' | 'column'; token: Token };
}

export interface SqlContext {
  dialect: Dialect;
  /** The tables of this name, in any letter case, and in any schema unless one is given. */
  find(name: string, schema?: string): KnownTable[];
  obstacles?: Obstacles;
}

export function readQuery(text: string, context: SqlContext): { uses: NameUse[]; result: Columns } {
  const reader = new NameReader(context);
  return { result: reader.query(bracketTree(text, context.dialect), undefined), uses: reader.uses };
}

/** `filtered` holds the tables whose rows the condition can be about. */
export function readFilter(text: string, filtered: KnownTable[], context: SqlContext): NameUse[] {
  const outer = scopeIn();
  outer.relations = filtered.length > 0 ? filtered.map((it) => ({ ...columnsOf([it]), name: it.name })) : [UNKNOWN];
  const reader = new NameReader(context, outer);
  reader.expression(bracketTree(text, context.dialect), outer);
  return reader.uses;
}

/** How many queries may be under way, by nesting or by naming later ones, before the next is given up on. */
const MAX_OPEN_QUERIES = 300;

class NameReader {
  readonly uses: NameUse[] = [];
  /** The scopes whose `*` merges columns, as USING does. */
  private readonly merging = new Set<Scope>();
  /** The common tables whose texts are being read, the outermost first. */
  private readonly reading: CommonTable[] = [];
  private depth = 0;

  constructor(
    private readonly context: SqlContext,
    private readonly outer?: Scope,
  ) {}

  query(items: Item[], parent: Scope | undefined): Columns {
    if (this.depth >= MAX_OPEN_QUERIES) return ANYTHING;
    this.depth++;
    const scope = scopeIn(parent);
    const body = is(items[0], 'with') ? this.commonTables(items, scope) : items;
    let result: Columns | undefined;
    for (const arm of split(body, (at) => isKeyword(body, at, 'union', 'intersect', 'except'))) {
      const own = this.select(is(arm[0], 'all', 'distinct') ? arm.slice(1) : arm, scopeIn(scope));
      // A last ORDER BY goes by the first arm's names.
      if (!result) scope.aliases = own.columns.flatMap(({ name }) => name ?? []);
      result = result ? united(result, own) : own;
    }
    this.depth--;
    return result ?? ANYTHING;
  }

  /** Answers with the fields that the value is made from. */
  expression(items: Item[], scope: Scope, hasKeywords = false): FieldOrigin[] {
    const origins: FieldOrigin[][] = [];
    for (let at = 0; at < items.length; at++) {
      const [before, item] = [items[at - 1], items[at]];
      if (item?.kind === 'group') {
        const isSpecial = isName(before) && (words.WITH_KEYWORDS.test(before.text) || is(before, 'as'));
        const found = isSubquery(item)
          ? allOrigins(this.query(item.items, scope))
          : this.expression(item.items, scope, isSpecial);
        if (!is(before, 'exists', 'filter', 'over')) origins.push(found);
      } else if (isName(item)) {
        const { parts, next } = chainAt(items, at);
        const after = items[next];
        const isCall = after?.kind === 'group' && after.bracket === '(';
        const isType = is(before, ':') && is(items[at - 2], ':');
        // In PostgreSQL, `(c).f` is a call too.
        if (isCall || is(before, '.')) origins.push(this.called(parts));
        if (!isCall && !isType && !is(before, 'as', 'collate', '.', '@')) {
          const isOperand =
            (!before || is(before, ...words.BEFORE_AN_OPERAND)) &&
            !(is(before, 'not') && is(items[at - 2], 'is')) &&
            after?.kind !== 'string' &&
            after?.kind !== 'parameter' &&
            after?.kind !== 'number' &&
            (!isName(after) || is(after, ...words.AFTER_AN_OPERAND)) &&
            !(is(after, '=', ':') && is(items[next + 1], '>', '='));
          origins.push(this.column(parts, scope, isOperand && !hasKeywords));
        }
        at = next - 1;
      }
    }
    return distinct(origins.flat());
  }

  private column(parts: Token[], scope: Scope, isSure: boolean): FieldOrigin[] {
    const [token, owner] = [parts.at(-1), parts.at(-2)];
    if (!token) return [];
    const [name, qualifier] = [this.name(token), owner && this.name(owner)];
    const use: NameUse = { role: 'column', token, name, qualifier, scope, isOuter: scope === this.outer };
    this.uses.push(use);
    const isBuiltIn = token.kind === 'word' && words.NOT_COLUMNS.has(name.toLowerCase());
    const relation = relationNamed(scope, qualifier);
    const meant = relation ? [relation] : scopesFrom(scope).flatMap(({ relations }) => relations);
    const rowId = words.ROW_ID[this.context.dialect]?.test(name)
      ? meant.flatMap((it) => (it.columns.some((column) => sameName(column.name, name)) ? [] : (it.rowId ?? [])))
      : [];
    if (owner) {
      const isOpen = scopesFrom(scope).some(({ relations }) => relations.some((it) => it.open && !it.name));
      if (!relation && !isOpen && parts.length === 2) use.unknown = { what: 'alias', token: owner };
      if (!relation) return [...rowId, ...(this.lookUp(name, scope) ?? (use.unknown ? [UNTRACED] : []))];
      const found = is(token, '*') ? undefined : originsIn(relation, name);
      if (!found && !is(token, '*') && !isBuiltIn) use.unknown = { what: 'column', token };
      const isColumn = relation.columns.some((column) => sameName(column.name, name));
      if (found || isBuiltIn || rowId.length > 0)
        return [...rowId, ...(found ?? []), ...(isColumn ? [] : this.called(parts))];
      // In PostgreSQL, `c.to_json` is a function of the whole row.
      return use.unknown && this.context.dialect !== 'postgres'
        ? [UNTRACED]
        : [...allOrigins(relation), ...this.called(parts)];
    }
    const found = this.lookUp(name, scope);
    const mayBeText = this.context.dialect === 'sqlite' && token.text.startsWith('"');
    const isLost = !found && !isBuiltIn && rowId.length === 0;
    if (isLost && isSure && !mayBeText) use.unknown = { what: 'column', token };
    return isLost && (isSure || token.kind === 'quotedName') ? [UNTRACED] : [...rowId, ...(found ?? [])];
  }

  /** Undefined where nothing can be called so. */
  private lookUp(name: string, scope: Scope): FieldOrigin[] | undefined {
    let possible: FieldOrigin[] | undefined;
    for (const each of scopesFrom(scope)) {
      const { relations, aliases } = each;
      const owners = relations.filter(({ columns }) => columns.some((it) => sameName(it.name, name)));
      const meant = owners.length > 0 && !this.merging.has(each) ? owners : relations;
      const found = meant.map((relation) => originsIn(relation, name));
      if (found.some(Boolean) || aliases.some((alias) => sameName(alias, name))) {
        possible = [...(possible ?? []), ...found.flatMap((origins) => origins ?? [])];
      }
      if (owners.length > 0) return possible;
    }
    const wholeRow = relationNamed(scope, name);
    return wholeRow ? [...(possible ?? []), ...allOrigins(wholeRow)] : possible;
  }

  /** Answers with what follows them. */
  private commonTables(items: Item[], scope: Scope): Item[] {
    const start = is(items[1], 'recursive') ? 2 : 1;
    const isBody = (item: Item, at: number): boolean =>
      isKeyword(items, at, 'select', 'values', 'table') ||
      (isSubquery(item) && !is(items[at - 1], 'as', 'materialized'));
    const end = items.findIndex(isBody);
    const list = this.asNames(items.slice(start, end < 0 ? undefined : end));
    const parts = split(list, (at) => is(list[at], ',')).filter(([first]) => isName(first));
    const isHoisted = start === 2 || this.context.dialect === 'sqlite';
    scope.commonTables = parts.map((part) => {
      const table: CommonTable = { name: isName(part[0]) ? this.name(part[0]) : '', isHoisted };
      table.read = () => this.commonTable(table, part, scope);
      return table;
    });
    for (const table of scope.commonTables) table.read?.();
    return end < 0 ? [] : items.slice(end);
  }

  private commonTable(table: CommonTable, part: Item[], scope: Scope): void {
    table.read = undefined;
    this.reading.push(table);
    const body = part.find(isSubquery);
    const own = renamed(body?.kind === 'group' ? this.query(body.items, scope) : ANYTHING, this.namesOf(part[1]));
    const shared = table.isRecursive ? allOrigins(own) : own.shared;
    table.result = { ...own, shared, open: own.open || part.at(-1) !== body };
    this.reading.pop();
  }

  /** Undefined where the name means no common table. */
  private commonNamed(name: string, scope: Scope, isStored: boolean): Columns | undefined {
    const { dialect } = this.context;
    const isMeant = (it: CommonTable): boolean => (dialect === 'postgres' ? it.name === name : sameName(it.name, name));
    for (const { commonTables } of scopesFrom(scope)) {
      const table = commonTables.find((it) => isMeant(it) && (it.isHoisted || it.result));
      if (!table) continue;
      // Whether letter case tells the two apart is up to the server.
      if (dialect === 'mysql' && isStored && table.name !== name) return ANYTHING;
      table.read?.();
      if (table.result) return table.result;
      table.isRecursive = true;
      // Of two that read each other, the one that ends first would lack what the other brings.
      return this.reading.findLast((it) => commonTables.includes(it)) === table ? UNKNOWN : ANYTHING;
    }
    return undefined;
  }

  private select(items: Item[], scope: Scope): Columns {
    const [first] = items;
    if (first?.kind === 'group') return this.query(first.items, scope);
    if (is(first, 'table')) {
      this.from(items.slice(1), scope);
      return scope.relations[0] ?? ANYTHING;
    }
    if (!is(first, 'select')) {
      const shared = this.expression(items.slice(1), scope);
      return is(first, 'values') ? { ...UNKNOWN, shared } : ANYTHING;
    }
    const isClause = (at: number): boolean =>
      isKeyword(items, at, ...words.CLAUSES) && !is(items[at - 1], 'within', 'for');
    const isFrom = (at: number): boolean =>
      isKeyword(items, at, 'from') && !(is(items[at - 1], 'distinct') && is(items[at - 2], 'is', 'not'));
    const fromAt = items.findIndex((_, at) => isFrom(at));
    const found = items.findIndex(
      (_, at) => at > fromAt && isClause(at) && !is(items[at], 'for', ...(at === fromAt + 1 ? words.CLAUSES : [])),
    );
    const restAt = found < 0 ? items.length : found;
    if (fromAt >= 0) this.from(items.slice(fromAt + 1, restAt), scope);
    let start = 1;
    while (is(items[start], ...words.SELECT_OPTIONS)) start++;
    if (is(items[start], 'on')) start += 2;
    const list = items.slice(start, fromAt < 0 ? restAt : fromAt);
    const parts = split(list, (at) => is(list[at], ',')).map((part) => this.selected(part, scope));
    const columns = parts.flatMap((part) => part.columns);
    scope.aliases.push(...columns.flatMap(({ name }) => name ?? []));
    // PostgreSQL calls a column after its function or its type.
    scope.aliases.push(
      ...list.flatMap((item, at) => (isName(item) && list[at + 1]?.kind === 'group' ? item.text : [])),
    );
    const rest = items.slice(restAt);
    for (const clause of split(rest, (at) => isKeyword(rest, at, ...words.CLAUSES))) {
      this.expression(clause, scope, is(clause[1], 'as'));
    }
    return { columns, open: parts.some(({ open }) => open), shared: distinct(parts.flatMap((it) => it.shared ?? [])) };
  }

  private selected(items: Item[], scope: Scope): Columns {
    const [end, before] = [items.at(-1), items.at(-2)];
    const last = end && this.context.dialect !== 'postgres' ? stringAsName(end) : end;
    const { parts, next } = chainAt(items, 0);
    if (is(last, '*')) {
      const origins = this.expression(items, scope);
      const owner = next === items.length ? parts.at(-2) : undefined;
      const relation = owner && relationNamed(scope, this.name(owner));
      if (items.length > 1) return relation ?? { ...UNKNOWN, shared: origins };
      return {
        columns: scope.relations.flatMap(({ columns }) => columns),
        open: this.merging.has(scope) || scope.relations.some(({ open }) => open),
        shared: distinct(scope.relations.flatMap(({ shared }) => shared ?? [])),
      };
    }
    const followsValue = before?.kind !== 'symbol' && !is(before, ...words.BEFORE_AN_OPERAND, ...words.BEFORE_A_VALUE);
    const hasAlias = isName(last) && before !== undefined && followsValue && !is(last, 'end', 'null');
    const column: Column = { origins: this.expression(hasAlias ? items.slice(0, -1) : items, scope) };
    if (isName(last) && (hasAlias || next === items.length)) column.name = this.name(last);
    // In MySQL, a later column's subquery can use this one's name.
    if (hasAlias && this.context.dialect === 'mysql') scope.parent?.relations.push({ columns: [column] });
    return { columns: [column] };
  }

  private from(items: Item[], scope: Scope): void {
    if (items.some((item) => is(item, 'using', 'natural'))) this.merging.add(scope);
    const conditions: Item[][] = [];
    const isJoin = (at: number): boolean => isKeyword(items, at, ...words.JOINS) && !is(items[at - 1], 'for');
    for (const part of split(items, (at) => is(items[at], ',') || isJoin(at))) {
      const on = part.findIndex((_, at) => isKeyword(part, at, 'on', 'using'));
      this.relation(on < 0 ? part : part.slice(0, on), scope);
      if (on >= 0) conditions.push(part.slice(on + 1));
    }
    for (const condition of conditions) this.expression(condition, scope);
  }

  private relation(written: Item[], scope: Scope): void {
    const items = this.asNames(written.slice(Number(is(written[0], 'lateral', 'only') && written.length > 1)));
    const [first] = items;
    const chain = chainAt(items, 0);
    let at = is(first, 'rows') && is(items[1], 'from') ? 2 : chain.next;
    const group = items[at];
    let result = ANYTHING;
    if (group?.kind === 'group') {
      const known = scope.relations.length;
      if (group !== first) {
        // SQLite's virtual tables take arguments.
        const called = this.context.dialect === 'sqlite' ? chain.parts.at(-1) : undefined;
        const tables = called ? this.context.find(this.name(called)) : [];
        const shared = [...this.expression(group.items, scope, true), ...this.called(chain.parts)];
        result = { ...columnsOf(tables), open: true, shared };
      } else if (isSubquery(group)) result = this.query(group.items, scope);
      else {
        this.from(group.items, scope);
        const joined = scope.relations.slice(known);
        if (!isName(items[1]) || is(items[1], ...words.AFTER_A_TABLE)) return;
        const [shared, rowId] = [joined.flatMap((it) => it.shared ?? []), joined.flatMap((it) => it.rowId ?? [])];
        result = { columns: joined.flatMap((it) => it.columns), open: true, shared, rowId };
      }
      at++;
    } else if (chain.parts.length > 0) result = this.table(chain.parts, scope);
    if (is(items[at], '*')) at++;
    if (is(items[at], 'with', 'partition')) at += 2;
    if (is(items[at], 'for')) scope.relations.push({ ...result, open: true });
    if (is(items[at], 'as')) at++;
    const alias = isName(items[at]) && !is(items[at], ...words.AFTER_A_TABLE) ? items[at] : undefined;
    const named = alias ?? chain.parts.at(-1);
    const name = isName(named) ? this.name(named) : undefined;
    scope.relations.push({ ...renamed(result, alias ? this.namesOf(items[at + 1]) : []), name });
  }

  private table(parts: Token[], scope: Scope): Columns {
    const [token, owner] = [parts.at(-1), parts.at(-2)];
    if (!token) return ANYTHING;
    const [name, qualifier] = [this.name(token), owner && this.name(owner)];
    const use: NameUse = { role: 'table', token, name, qualifier, scope, isOuter: false };
    this.uses.push(use);
    const hasSchemas = this.context.dialect === 'postgres';
    const tables = this.context.find(name, hasSchemas ? qualifier : undefined);
    const common = owner ? undefined : this.commonNamed(name, scope, tables.length > 0);
    if (common) return common;
    if (tables.length === 0 && words.HOLDS_VALUES.test(name)) return ANYTHING;
    // Elsewhere than in PostgreSQL, the qualifier may name another database.
    if (qualifier !== undefined && !hasSchemas) {
      const { shared = [], ...own } = columnsOf(tables);
      return { ...own, open: true, shared: [...shared, ...behindQualified(qualifier, name, this.context.obstacles)] };
    }
    const isSystem = words.SYSTEM_TABLE.test(name) || /^(pg_|information_schema$|_tidemark)/.test(qualifier ?? '');
    if (tables.length > 0 || isSystem) return columnsOf(tables);
    const parents = hasSchemas ? this.context.find(words.PARTITION.exec(name)?.[1] ?? '') : [];
    if (parents.length === 0) use.unknown = { what: 'table', token };
    return parents.length > 0 ? columnsOf(parents) : ANYTHING;
  }

  /** The names in `(a, b)` or `(a integer, b text)`. */
  private namesOf(list: Item | undefined): string[] {
    if (list?.kind !== 'group' || isSubquery(list)) return [];
    const parts = split(this.asNames(list.items), (at) => is(list.items[at], ','));
    return parts.flatMap(([first]) => (isName(first) ? this.name(first) : []));
  }

  private called(parts: Token[]): FieldOrigin[] {
    return parts.slice(-1).flatMap((token) => behindCall(this.name(token), this.context.obstacles));
  }

  private asNames(items: Item[]): Item[] {
    return this.context.dialect === 'sqlite' ? items.map(stringAsName) : items;
  }

  private name(token: Token): string {
    return nameOf(token, this.context.dialect) ?? token.text;
  }
}
