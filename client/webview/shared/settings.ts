/** The parts of a form that edits the keys of one entry of the catalog. */
import type { Problem } from '../../../server/src/protocol/catalogs';
import { element, icon, iconButton, notice, withCode, type Child } from './dom';
import './settings.css';

/** What stands around one key's control: its name, its description, the way to reset it, and its problems. */
export class SettingFrame {
  readonly root: HTMLElement;
  readonly label: string;
  readonly control = element('div', { className: 'control' });
  readonly reset: HTMLElement;
  private readonly notes = element('div', { className: 'notes' });

  constructor({ name, description }: { name: string; description: string }, onReset: () => unknown, origin?: Child) {
    this.label = labelOf(name);
    this.reset = iconButton('discard', `Reset ${this.label}`, onReset);
    this.root = element(
      'div',
      { className: 'form-field', role: 'group', ariaLabel: this.label },
      element('div', { className: 'heading' }, element('strong', { title: name }, this.label), origin, this.reset),
      element('div', { className: 'muted' }, ...withCode(description)),
      this.control,
      this.notes,
    );
  }

  showNotes(problems: Problem[], ...first: HTMLElement[]): void {
    const lines = problems.map(({ severity, message }) => element('div', {}, icon(severity), ...withCode(message)));
    this.notes.replaceChildren(...first, ...lines);
  }
}

/** `mergePeriod` reads "Merge period", and `suffixes.table` "Suffixes: table". */
function labelOf(name: string): string {
  const words = name.replace('.', ': ').replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function settingsSection(title: string, fields: Child[]): HTMLElement {
  const members = element('div', { className: 'settings' }, ...fields);
  return element('section', { className: 'form-section' }, element('h2', {}, title), members);
}

/** The problems that belong to no one key. With no form, the entry itself is gone. */
export function formNotices(form: { problems: Problem[] } | null, noun: string): HTMLElement[] {
  if (!form) return [notice('info', `The catalog no longer has this ${noun}, or its file cannot be read.`)];
  return form.problems.map(({ severity, message }) => notice(severity === 'error' ? 'error' : 'info', message));
}
