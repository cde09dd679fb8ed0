import type { WorkspaceSetting, Written } from '../../../server/src/protocol/workspace-form';
import { dropDown, textBox } from '../shared/controls';
import { element, icon } from '../shared/dom';
import { SettingFrame } from '../shared/settings';
import { rowsEditor, type Sources } from './rows-editor';
import { ROW_LAYOUTS, textOf } from './row-layouts';

/** With no value, the key is taken out. */
export type OnChange = (name: string, value: Written | undefined) => Promise<void>;

export class SettingField extends SettingFrame {
  /** What the control holds. It is built anew only when the file differs, so that saving keeps the focus. */
  private held = '';

  constructor(
    setting: WorkspaceSetting,
    private readonly onChange: OnChange,
  ) {
    super(setting, () => onChange(setting.name, undefined));
    this.root.classList.toggle('wide', ROW_LAYOUTS[setting.name] !== undefined);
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
    this.showNotes(problems, ...(fromTemplate === undefined ? [] : [element('div', {}, icon('info'), ...override)]));
  }

  private controlFor(
    { name, own, choices, fallback = '' }: WorkspaceSetting,
    sources: Sources,
    save: (value: Written | undefined) => Promise<void>,
  ): HTMLElement {
    const layout = ROW_LAYOUTS[name];
    if (layout) return rowsEditor(layout, own, sources, save);
    if (!choices) return textBox(this.label, textOf(own), fallback, (text) => save(text.trim() || undefined));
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
