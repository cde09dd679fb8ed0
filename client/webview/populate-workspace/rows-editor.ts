import type { Written } from '../../../server/src/protocol/workspace-form';
import { dropDown, textBox, type OnText } from '../shared/controls';
import { button, element, iconButton } from '../shared/dom';
import { itemsOf, textOf, type Column, type Row, type RowLayout } from './row-layouts';

export interface Sources {
  names: string[];
  pickObjects(source: string, chosen: string[]): Promise<string[] | null>;
}

/** SQL keeps its lines: joined, a `--` comment would swallow the rest. */
function sqlBox(ariaLabel: string, value: string, placeholder: string, onText: OnText): HTMLElement {
  const box = element('textarea', { ariaLabel, value, placeholder, rows: 1, spellcheck: false, className: 'code' });
  box.addEventListener('change', () => onText(box.value));
  return box;
}

export function rowsEditor(
  layout: RowLayout,
  value: Written | undefined,
  sources: Sources,
  onChange: (value: Written | undefined) => Promise<void>,
): HTMLElement {
  const rows = new Set<Row>();
  const headings = layout.columns.map(({ label }) => element('span', { className: 'muted' }, label));
  const body = element('div', { className: 'rows' }, element('div', { className: 'row' }, ...headings));
  const choices = { source: sources.names, side: ['source', 'target'] };

  async function save(): Promise<void> {
    const all = layout.valueOf([...rows]);
    await onChange(Object.keys(all).length > 0 ? all : undefined);
  }

  function cell(row: Row, { key, label, kind, example = '', parse, print = textOf }: Column): HTMLElement {
    const text = row[key] === undefined ? '' : print(row[key]);
    const onText: OnText = (untrimmed) => {
      const typed = untrimmed.trim();
      row[key] = typed === '' ? undefined : (parse?.(typed) ?? typed);
      return save();
    };
    if (kind === 'source' || kind === 'side') return dropDown(label, text || undefined, choices[kind], onText);
    return (kind === 'sql' ? sqlBox : textBox)(label, text, example, onText);
  }

  function lineOf(row: Row): HTMLElement {
    const line = element('div', { className: 'row' }, ...layout.columns.map((column) => cell(row, column)));
    const pick = async (): Promise<void> => {
      const picked = await sources.pickObjects(textOf(row.source), itemsOf(row.objects).map(textOf));
      if (!picked) return;
      row.objects = picked;
      line.replaceWith(lineOf(row));
      await save();
    };
    const remove = (): Promise<void> => {
      rows.delete(row);
      line.remove();
      return save();
    };
    const hasObjects = layout.columns.some(({ key }) => key === 'objects');
    const picker = hasObjects && iconButton('checklist', 'Choose Objects', pick);
    line.append(
      element('span', { className: 'actions' }, picker, iconButton('trash', `Remove ${layout.noun}`, remove)),
    );
    rows.add(row);
    return line;
  }

  function add(): void {
    const preset = layout.columns.flatMap(({ key, kind }) =>
      kind === 'source' || kind === 'side' ? [[key, choices[kind][0]] as const] : [],
    );
    const line = body.appendChild(lineOf(Object.fromEntries(preset)));
    requestAnimationFrame(() => line.querySelector<HTMLElement>(':scope > *')?.focus());
  }

  body.append(...layout.rowsOf(value).map(lineOf));
  return element('div', {}, body, button(`Add ${layout.noun}`, add));
}
