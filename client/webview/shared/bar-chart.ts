import './bar-chart.css';
import { element } from './dom';

export interface Bar {
  value: number;
  /** Its tooltip, which a screen reader also reads. */
  label: string;
}

export interface Chart {
  label: string;
  bars: Bar[];
  /** Written under the two ends of the axis. */
  from: string;
  to: string;
}

const HEIGHT = 100;
/** So that a few among millions do not pass for none. */
const LEAST_HEIGHT = 1.5;
/** So that a lone bar does not fill the chart. */
const WIDEST_BAR = 48;

function svg(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** Upright bars on a scale from zero. */
export function barChart({ label, bars, from, to }: Chart): HTMLElement {
  const tallest = bars.reduce((most, { value }) => Math.max(most, value), 0);
  const columns = bars.map((bar, x) => {
    const height = bar.value > 0 ? Math.max((HEIGHT * bar.value) / tallest, LEAST_HEIGHT) : 0;
    return svg(
      'g',
      { role: 'img' },
      svg('title', {}, bar.label),
      svg('rect', { class: 'column', x, width: 1, height: HEIGHT }),
      svg('rect', { class: 'bar', x: x + 0.06, y: HEIGHT - height, width: 0.88, height }),
    );
  });
  const plot = svg('svg', { viewBox: `0 0 ${bars.length} ${HEIGHT}`, preserveAspectRatio: 'none' }, ...columns);
  const ends = [...new Set([from, to])].map((text) => element('span', { title: text }, text));
  const chart = element(
    'figure',
    { className: 'bar-chart', ariaLabel: label },
    plot,
    element('figcaption', { className: 'muted' }, ...ends),
  );
  chart.style.maxWidth = `${Math.max(bars.length, 3) * WIDEST_BAR}px`;
  return chart;
}
