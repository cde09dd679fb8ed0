import '@vscode-elements/elements/dist/vscode-option/index.js';
import '@vscode-elements/elements/dist/vscode-single-select/index.js';
import '@vscode-elements/elements/dist/vscode-textfield/index.js';
import { element } from './dom';

export interface FormField {
  label: string;
  description: string;
  value: string;
  choices?: string[];
  onChange(value: string): unknown;
  /** Called for each keystroke. */
  onInput?(value: string): unknown;
}

/** A labelled control, laid out like an entry of VS Code's settings. */
export function formField({ label, description, value, choices, onChange, onInput }: FormField): HTMLElement {
  const options = (choices && [...new Set([...choices, value])])?.map((choice) =>
    element('vscode-option', { value: choice, selected: choice === value }, choice),
  );
  const control = options
    ? element('vscode-single-select', { label }, ...options)
    : element('vscode-textfield', { label, value });
  control.addEventListener('change', () => onChange(control.value));
  control.addEventListener('input', () => onInput?.(control.value));
  const help = element('div', { className: 'muted' }, description);
  return element('div', { className: 'form-field' }, element('strong', {}, label), help, control);
}
