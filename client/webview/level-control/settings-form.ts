import '@vscode-elements/elements/dist/vscode-checkbox/index.js';
import { LEVELS, type AuditReport, type LevelSettings } from '../../../server/src/protocol/levels';
import { element, icon, type Child } from '../shared/dom';
import { formField } from '../shared/form';

type Changes = Partial<LevelSettings>;

/** Holds what the user changes until it is applied, on top of what the files say. */
export class SettingsForm {
  readonly root = element('div', { className: 'settings' });
  private saved?: LevelSettings;
  private draft: Changes = {};
  private unlocked = false;

  constructor(private readonly onChange: () => void) {}

  get changes(): Changes {
    const saved = new Map(Object.entries(this.saved ?? {}));
    return Object.fromEntries(Object.entries(this.draft).filter(([key, value]) => saved.get(key) !== value));
  }

  showSettings(saved: LevelSettings): void {
    if (JSON.stringify(saved) === JSON.stringify(this.saved)) return;
    this.saved = saved;
    this.draft = this.changes;
    this.draw();
  }

  showTarget({ unlocked, mayChange }: AuditReport): void {
    this.root.inert = !mayChange;
    if (unlocked === this.unlocked) return;
    this.unlocked = unlocked;
    this.draw();
  }

  private set(changes: Changes): void {
    Object.assign(this.draft, changes);
    this.onChange();
  }

  private draw(): void {
    if (!this.saved) return;
    const settings = { ...this.saved, ...this.draft };
    const permanence = this.unlocked
      ? element('div', { className: 'muted' }, 'The target is unlocked, which cannot be undone.')
      : element('div', {}, icon('warning'), 'Unlocking cannot be undone.');
    const isFinal = this.unlocked && !this.saved.lockToManaged;
    this.root.replaceChildren(
      this.lock('lockToManaged', 'Lock to managed', isFinal, 'While ticked, every object must be managed.', permanence),
      this.lock('lockDefault', 'Lock to the default', false, 'While ticked, only the default level may be used.'),
      formField({
        label: 'Default level',
        description: 'For a source that names no level and was never loaded.',
        value: settings.default,
        choices: [...LEVELS].reverse(),
        onChange: (value) => this.set({ default: LEVELS.find((level) => level === value) }),
      }),
      this.probability(settings.sampleProbability),
    );
    this.onChange();
  }

  private probability(value: number): HTMLElement {
    const change = (text: string): void => this.set({ sampleProbability: text.trim() === '' ? NaN : Number(text) });
    return formField({
      label: 'Sample probability',
      description: "A row's chance of being in the sample, from 0 to 1.",
      value: Number.isNaN(value) ? '' : String(value),
      onChange: change,
      onInput: change,
    });
  }

  private lock(
    key: 'lockToManaged' | 'lockDefault',
    label: string,
    disabled: boolean,
    help: string,
    note?: Child,
  ): HTMLElement {
    const box = element('vscode-checkbox', { label, disabled, checked: this.draft[key] ?? this.saved?.[key] });
    box.addEventListener('change', () => this.set({ [key]: box.checked }));
    return element('div', { className: 'form-field' }, box, element('div', { className: 'muted' }, help), note);
  }
}
