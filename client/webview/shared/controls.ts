import '@vscode-elements/elements/dist/vscode-option/index.js';
import '@vscode-elements/elements/dist/vscode-single-select/index.js';
import '@vscode-elements/elements/dist/vscode-textfield/index.js';
import { element } from './dom';

export type OnText = (text: string) => unknown;

export function textBox(
  label: string,
  value: string,
  placeholder: string,
  onText: OnText,
): HTMLElementTagNameMap['vscode-textfield'] {
  const box = element('vscode-textfield', { label, value, placeholder });
  box.addEventListener('change', () => onText(box.value));
  return box;
}

/** A value that is not among the choices is listed too, so that the list never hides what the file says. */
export function dropDown(
  label: string,
  value: string | undefined,
  choices: string[],
  onText: OnText,
): HTMLElementTagNameMap['vscode-single-select'] {
  const options = [...new Set(choices.concat(value ?? []))].map((choice) =>
    element('vscode-option', { value: choice, selected: choice === value }, choice),
  );
  const select = element('vscode-single-select', { label }, ...options);
  select.addEventListener('change', () => onText(select.value));
  return select;
}
