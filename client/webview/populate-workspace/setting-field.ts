import type { WorkspaceSetting, Written } from '../../../server/src/protocol/workspace-form';
import { element, icon, iconButton } from '../shared/dom';
import { dropDown, rowsEditor, textBox, type Sources } from './controls';
import { ROW_LAYOUTS, textOf } from './row-layouts';

/** With no value, the key is taken out. */
export type OnChange = (name: string, value: Written | undefined) => Promise<void>;

export class SettingField {
  readonly root: HTMLElement;
  private readonly label: string;
  private readonly control = element('div', { className: 'control' });
  private readonly notes = element('div', { className: 'notes' });
  private readonly reset: HTMLElement;
  /** What the control holds. It is built anew only when the file differs, so that saving keeps the focus. */
  private held = '';

  constructor(
    { name, description }: WorkspaceSetting,
    private readonly onChange: OnChange,
  ) {
    this.label = name.replace(/[A-Z]/g, (it) => ` ${it.toLowerCase()}`).replace(/^./, (it) => it.toUpperCase());
    this.reset = iconButton('discard', `Reset ${this.label}`, () => onChange(name, undefined));
    this.root = element(
      'div',
      { className: ROW_LAYOUTS[name] ? 'form-field wide' : 'form-field', role: 'group', ariaLabel: this.label },
      element('div', { className: 'heading' }, element('strong', { title: name }, this.label), this.reset),
      element('div', { className: 'muted' }, ...withCode(description)),
      this.control,
      this.notes,
    );
  }

  show(setting: WorkspaceSetting, sources: Sources): void {
    const { name, own, choices, fromTemplate, problems } = setting;
    const stateOf = (value: Written | undefined): string => JSON.stringify([value, choices, sources.names], sortedKeys);
    if (stateOf(own) !== this.held) {
      this.held = stateOf(own);
      const save = (value: Written | undefined): Promise<void> => {
        this.held = stateOf(value);
        return this.onChange(name, value);
      };
      this.control.replaceChildren(this.controlFor(setting, sources, save));
    }
    this.reset.hidden = own === undefined || ROW_LAYOUTS[name] !== undefined;
    this.root.classList.toggle('overridden', fromTemplate !== undefined);
    const override = ['The template overrides this with ', element('code', {}, textOf(fromTemplate) || 'none')];
    this.notes.replaceChildren(
      ...(fromTemplate === undefined ? [] : [element('div', {}, icon('info'), ...override)]),
      ...problems.map((it) => element('div', {}, icon(it.severity), ...withCode(it.message))),
    );
  }

  private controlFor(
    { name, own, choices, fallback = '' }: WorkspaceSetting,
    sources: Sources,
    save: (value: Written | undefined) => Promise<void>,
  ): HTMLElement {
    const layout = ROW_LAYOUTS[name];
    if (layout) return rowsEditor(layout, own, sources, save);
    if (!choices) return textBox(this.label, textOf(own), fallback, (text) => save(text || undefined));
    if (fallback) return dropDown(this.label, textOf(own ?? fallback), choices, save);
    const unset = name === 'connection' ? '(the target)' : '(none)';
    return dropDown(this.label, textOf(own ?? unset), [unset, ...choices], (it) => save(it === unset ? undefined : it));
  }
}

/** A map's keys may come back from the file in another order. */
function sortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)));
}

function withCode(text: string): (Node | string)[] {
  return text.split('`').map((part, at) => (at % 2 === 1 ? element('code', {}, part) : part));
}
