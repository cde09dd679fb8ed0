import type { Point } from '@dagrejs/dagre';
import type { Lineage, LineageField, LineageNode } from '../../../server/src/protocol/lineage';
import { element, icon } from '../shared/dom';
import { layOut, NODE } from './layout';

const ZOOM = { least: 0.3, leastFitted: 0.7, most: 2, mostFitted: 1.3 };
const ICONS = {
  object: 'database',
  query: 'code',
  table: 'table',
  merge: 'git-merge',
  sandbox: 'beaker',
  file: 'file',
};
const DIRECTIONS: Record<string, Point | undefined> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

export interface Marks {
  selected?: string;
  /** Where the chosen field is. */
  traced?: Map<string, LineageField[]>;
  /** A node's last line. */
  noteOf(node: LineageNode): { text: string; codicon?: string };
}

function svg<K extends keyof SVGElementTagNameMap>(
  tag: K,
  attributes: Record<string, string | number | undefined> = {},
): SVGElementTagNameMap[K] {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/** Level at each point, and ending in an arrowhead. */
function pathThrough(points: Point[]): string {
  const curves = points.map(({ x, y }, at) => {
    const before = points[at - 1];
    return before ? `C${(before.x + x) / 2},${before.y} ${(before.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
  });
  return `${curves.join(' ')} m-6,-4 l6,4 l-6,4`;
}

/** The graph, from left to right. It is one tab stop, in which the arrow keys move. */
export class Drawing {
  private readonly sheet = element('div', { className: 'sheet' });
  readonly root = element('div', { className: 'drawing', role: 'group', ariaLabel: 'Graph' }, this.sheet);
  private boxes = new Map<string, Point & { node: LineageNode; box: HTMLElement; note: HTMLElement }>();
  private lines: { from: string; to: string; group: SVGElement }[] = [];
  private size = { width: 1, height: 1 };
  private shape = '';
  /** Absent while the graph is fitted to the page. */
  private scale: number | undefined;

  constructor(private readonly on: { select(id: string): void; open(node: LineageNode): void }) {
    new ResizeObserver(() => this.applyZoom()).observe(this.root, { box: 'border-box' });
  }

  /** Most edits leave the shape as it is, and so cost no layout. */
  draw({ nodes, edges }: Lineage): void {
    const shape = JSON.stringify([nodes.map(({ id, kind, label, caption }) => [id, kind, label, caption]), edges]);
    if (shape !== this.shape) this.rebuild({ nodes, edges });
    this.shape = shape;
    for (const node of nodes) Object.assign(this.boxes.get(node.id) ?? {}, { node });
  }

  mark({ selected, traced, noteOf }: Marks): void {
    for (const [id, { node, box, note }] of this.boxes) {
      const { text, codicon } = noteOf(node);
      note.replaceChildren(...(codicon ? [icon(codicon)] : []), text);
      box.title = [node.label, node.caption, text].join('\n');
      box.tabIndex = id === selected ? 0 : -1;
      box.ariaPressed = String(id === selected);
      box.classList.toggle('off', node.isOff === true);
      box.classList.toggle('traced', traced?.has(id) === true);
      box.classList.toggle('aside', traced?.has(id) === false);
    }
    const carries = (from: string, to: string): boolean =>
      traced?.get(to)?.some((field) => !field.disabled && field.from.some(({ node }) => node === from)) ?? false;
    for (const { from, to, group } of this.lines)
      group.classList.toggle(
        'lit',
        traced ? traced.has(from) && carries(from, to) : [from, to].includes(selected ?? ''),
      );
  }

  reveal(id: string | undefined): void {
    this.boxes.get(id ?? '')?.box.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }

  /** With no factor, it fits the graph to the page, as far as its text stays readable. */
  zoom(factor?: number): void {
    this.scale = factor && Math.min(Math.max(Number(this.sheet.style.zoom) * factor, ZOOM.least), ZOOM.most);
    this.applyZoom();
  }

  private applyZoom(): void {
    const { offsetWidth, offsetHeight } = this.root;
    const [across, down] = [
      (offsetWidth - 16) / this.size.width,
      Math.max((offsetHeight - 16) / this.size.height, 0.9),
    ];
    this.sheet.style.zoom = String(this.scale ?? Math.max(Math.min(across, down, ZOOM.mostFitted), ZOOM.leastFitted));
  }

  private rebuild({ nodes, edges }: Pick<Lineage, 'nodes' | 'edges'>): void {
    const { width, height, centres, routes } = layOut(
      nodes.map(({ id }) => id),
      edges,
    );
    const hadFocus = this.sheet.contains(document.activeElement);
    this.size = { width, height };
    this.boxes = new Map(nodes.map((node) => [node.id, this.box(node, centres.get(node.id))]));
    this.lines = routes.map(({ from, to, text, at, points }) => {
      const [group, label] = [svg('g'), svg('text', { x: at.x, y: at.y - 5 })];
      label.textContent = text;
      group.append(svg('path', { d: pathThrough(points) }), label);
      return { from, to, group };
    });
    const lines = svg('svg', { width, height, 'aria-hidden': 'true' });
    lines.append(...this.lines.map(({ group }) => group));
    this.sheet.replaceChildren(lines, ...[...this.boxes.values()].map(({ box }) => box));
    this.applyZoom();
    if (hadFocus) queueMicrotask(() => this.sheet.querySelector<HTMLElement>('[tabindex="0"]')?.focus());
  }

  private box(
    node: LineageNode,
    { x = 0, y = 0 }: Partial<Point> = {},
  ): Point & { node: LineageNode; box: HTMLElement; note: HTMLElement } {
    const note = element('span', { className: 'note' });
    const box = element(
      'button',
      { className: `node ${node.kind}`, onclick: () => this.on.select(node.id), ondblclick: () => this.on.open(node) },
      element('span', { className: 'muted' }, icon(ICONS[node.kind]), node.caption),
      element('strong', {}, node.label),
      note,
    );
    box.addEventListener('keydown', (event) => {
      const direction = DIRECTIONS[event.key];
      if (!direction && event.key !== 'Enter') return;
      event.preventDefault();
      if (direction) this.move(node.id, { x, y }, direction);
      else this.on.open(node);
    });
    const [left, top] = [`${x - NODE.width / 2}px`, `${y - NODE.height / 2}px`];
    Object.assign(box.style, { left, top, width: `${NODE.width}px`, height: `${NODE.height}px` });
    return { x, y, node, box, note };
  }

  /** Left and right follow an edge where there is one; up and down keep to the column. */
  private move(id: string, here: Point, direction: Point): void {
    const linked = new Set(this.lines.flatMap(({ from, to }) => (from === id ? to : to === id ? from : [])));
    const ahead = [...this.boxes.values()].filter(
      ({ x, y }) =>
        (x - here.x) * direction.x + (y - here.y) * direction.y > 0 &&
        (direction.x !== 0 || Math.abs(x - here.x) < NODE.width),
    );
    const along = ahead.filter(({ node }) => linked.has(node.id));
    const distance = ({ x, y }: Point): number => Math.hypot(x - here.x, y - here.y);
    const [next] = (along.length > 0 ? along : ahead).sort((a, b) => distance(a) - distance(b));
    if (!next) return;
    this.on.select(next.node.id);
    next.box.focus();
  }
}
