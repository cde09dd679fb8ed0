import {
  objectNodeId,
  traceField,
  type FieldId,
  type LineageField,
  type LineageFocus,
  type LineageNode,
  type SubsetCount,
} from '../../../server/src/protocol/lineage';
import type { CallResult } from '../../../server/src/protocol/webviews';
import { button, element, icon, iconButton, notice, primaryButton } from '../shared/dom';
import { coalesced, Page } from '../shared/page';
import { Drawing } from './drawing';
import './style.css';

const page = new Page<'lineage'>();
let shown: CallResult<'lineage', 'lineage'> = { nodes: [], edges: [], omitted: 0, focus: {} };
let selected: string | undefined;
let field: FieldId | undefined;
let counts: CallResult<'lineage', 'count'> = null;

const turnTo = (focus: LineageFocus): Promise<void> => page.call('focus', focus);
const open = ({ part }: LineageNode): Promise<void> => page.call('open', part);
const drawing = new Drawing({ select, open });
const title = element('strong', { className: 'grow' }, 'Reading…');
const count = primaryButton('Count Rows', countRows);
const everything = button('Show All', () => turnTo({}));
const notices = element('div', { role: 'status' });
const side = element('aside', { ariaLabel: 'Selected node' });
const toolbar = element(
  'div',
  { className: 'toolbar' },
  title,
  count,
  button('Go to Object...', () => page.call('choose', null)),
  everything,
  iconButton('zoom-out', 'Zoom Out', () => drawing.zoom(0.8)),
  iconButton('zoom-in', 'Zoom In', () => drawing.zoom(1.25)),
  iconButton('screen-normal', 'Fit', () => drawing.zoom()),
);
count.hidden = true;
document.body.append(toolbar, notices, element('main', {}, drawing.root, side));

function stateOf({ disabled, mask }: LineageField): { text: string; codicon?: string } {
  if (disabled) return { text: 'disabled', codicon: 'circle-slash' };
  return mask === undefined ? { text: '' } : { text: `masked: ${mask}`, codicon: 'eye-closed' };
}

function countsOf({ label }: LineageNode): SubsetCount[] {
  return counts?.tables.filter(({ table }) => table === label) ?? [];
}

function summaryOf(node: LineageNode): string {
  const counted = countsOf(node);
  if (counted.some(({ rows }) => rows === null)) return 'not counted';
  const rows = counted.reduce((total, it) => total + (it.rows ?? 0), 0);
  if (counted.length > 0) return `${rows.toLocaleString('en')} ${rows === 1 ? 'row' : 'rows'}`;
  if (node.isOff) return node.facts[0] ?? '';
  const disabled = node.fields.filter((it) => it.disabled).length;
  const masked = node.fields.filter(({ mask }) => mask !== undefined).length;
  const kept = node.fields.length - disabled;
  return [
    `${kept} ${kept === 1 ? 'field' : 'fields'}`,
    masked && `${masked} masked`,
    disabled && `${disabled} disabled`,
  ]
    .filter(Boolean)
    .join(', ');
}

function mark(): void {
  const traced = field && traceField(shown.nodes, field);
  const noteOf = (node: LineageNode): { text: string; codicon?: string } => {
    if (node.error !== undefined) return { text: 'Stopped by an error', codicon: 'error' };
    const fields = traced?.get(node.id) ?? [];
    if (!fields[0]) return { text: summaryOf(node) };
    const text = fields.map((it) => [it.name, stateOf(it).text].filter(Boolean).join(' · ')).join(', ');
    return { text, codicon: stateOf(fields[0]).codicon ?? 'symbol-field' };
  };
  drawing.mark({ selected, traced, noteOf });
  for (const it of side.querySelectorAll<HTMLButtonElement>('.field'))
    it.ariaPressed = String(traced?.get(selected ?? '')?.some(({ name }) => name === it.value) ?? false);
}

/** One tab stop, in which the arrow keys move. */
function fieldList({ id, fields }: LineageNode): HTMLElement {
  const buttons = fields.map((it, at) => {
    const { text, codicon } = stateOf(it);
    const onclick = (): void => {
      field = field?.node === id && field.field === it.name ? undefined : { node: id, field: it.name };
      mark();
    };
    const onkeydown = (event: KeyboardEvent): void => {
      const next = buttons[at + ({ ArrowDown: 1, ArrowUp: -1 }[event.key] ?? NaN)];
      if (!next) return;
      event.preventDefault();
      next.focus();
      next.click();
    };
    return element(
      'button',
      { className: 'field', value: it.name, title: it.name, tabIndex: at === 0 ? 0 : -1, onclick, onkeydown },
      element('span', { className: 'grow' }, it.name),
      codicon && icon(codicon),
      element('span', { className: 'muted' }, text),
    );
  });
  return element('div', { className: 'fields', role: 'group', ariaLabel: 'Fields' }, ...buttons);
}

function select(id: string | undefined): void {
  const node = shown.nodes.find((it) => it.id === id);
  selected = id;
  side.hidden = !node;
  if (node) {
    const { workspace } = node.part;
    const facts = [...node.facts, ...countsOf(node).flatMap(({ reasons }) => reasons)];
    const about = element(
      'div',
      { className: 'about' },
      element('div', { className: 'muted' }, node.caption),
      element('strong', {}, node.label),
      node.error !== undefined && notice('error', node.error),
      ...facts.map((fact) => element('div', {}, fact)),
      element(
        'div',
        { className: 'actions' },
        button('Open YAML', () => open(node)),
        button('Focus Here', () => turnTo({ node: node.id })),
        node.inSubset && !shown.focus.references && button('References', () => turnTo({ workspace, references: true })),
      ),
    );
    side.replaceChildren(
      about,
      element('div', { className: 'follow' }, element('h2', {}, 'Follow a field'), fieldList(node)),
    );
  }
  mark();
}

function titleOf({ node, object, table, replication, workspace, source, batch, references }: LineageFocus): string {
  if (references) return `References in workspace ${workspace}`;
  const name = shown.nodes.find(({ id }) => id === node)?.label ?? object ?? table ?? replication ?? workspace;
  return `Lineage of ${name ?? source ?? batch ?? (node === undefined ? 'the catalog' : 'a removed node')}`;
}

function drawNotices(): void {
  const { nodes, omitted } = shown;
  const texts = [
    nodes.length === 0 && 'There is nothing to draw here. Objects show once they are extracted and enabled.',
    omitted > 0 && `${omitted.toLocaleString('en')} more nodes are left out. Go to an object, or focus on a node.`,
    counts && `${counts.origin}, by a dry run.`,
  ];
  notices.replaceChildren(...texts.flatMap((text) => (text ? notice('info', text) : [])));
}

async function countRows(): Promise<void> {
  const before = shown;
  page.clearError();
  const answer = await page.call('count', { workspace: before.focus.workspace ?? '' });
  if (JSON.stringify(before.focus) !== JSON.stringify(shown.focus)) return;
  counts = answer ?? counts;
  drawNotices();
  select(selected);
}

const read = coalesced(async () => {
  const before = shown;
  const answer = await page.call('lineage', null);
  if (JSON.stringify(answer) === JSON.stringify(before) && answer.nodes.length > 0) return;
  shown = answer;
  const { focus, nodes } = shown;
  const hasTurned = JSON.stringify(focus) !== JSON.stringify(before.focus) || shown.select !== undefined;
  if (hasTurned || JSON.stringify(nodes) !== JSON.stringify(before.nodes)) counts = null;
  if (hasTurned) [selected, field] = [focus.node ?? (focus.object && objectNodeId(focus.object)), shown.select];
  if (!nodes.some(({ id, fields }) => id === field?.node && fields.some(({ name }) => name === field?.field)))
    field = undefined;
  title.textContent = titleOf(focus);
  count.hidden = !focus.references;
  everything.hidden = Object.values(focus).every((it) => it === undefined);
  drawNotices();
  drawing.draw(shown);
  select(nodes.some(({ id }) => id === selected) ? selected : nodes[0]?.id);
  if (hasTurned) drawing.zoom();
  if (hasTurned || before.nodes.length === 0) drawing.reveal(selected);
});

document.addEventListener('keydown', ({ key }) => {
  if (key !== 'Escape') return;
  field = undefined;
  mark();
});
page.on('changed', read);
void read();
