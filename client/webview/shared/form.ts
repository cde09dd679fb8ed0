import { dropDown, textBox, type OnText } from './controls';
import { element, withCode } from './dom';

export interface FormField {
  label: string;
  description: string;
  value: string;
  choices?: string[];
  onChange: OnText;
  /** Called for each keystroke. */
  onInput?: OnText;
}

/** A labelled control, laid out like an entry of VS Code's settings. */
export function formField({ label, description, value, choices, onChange, onInput }: FormField): HTMLElement {
  const control = choices ? dropDown(label, value, choices, onChange) : textBox(label, value, '', onChange);
  control.addEventListener('input', () => onInput?.(control.value));
  const help = element('div', { className: 'muted' }, ...withCode(description));
  return element('div', { className: 'form-field' }, element('strong', {}, label), help, control);
}
