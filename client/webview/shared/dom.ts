/** Builds elements. A string is always a text node, never markup. */
import '@vscode-elements/elements/dist/vscode-button/index.js';

export type Child = Node | string | false | undefined;

export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<Omit<HTMLElementTagNameMap[K], 'innerHTML' | 'outerHTML'>> = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

export function icon(codicon: string): HTMLElement {
  return element('span', { className: `codicon codicon-${codicon}`, ariaHidden: 'true' });
}

/** What stands between backticks is shown as code. */
export function withCode(text: string): Child[] {
  return text.split('`').map((part, at) => (at % 2 === 1 ? element('code', {}, part) : part));
}

export function primaryButton(label: string, onclick: () => unknown): HTMLElementTagNameMap['vscode-button'] {
  return element('vscode-button', { onclick }, label);
}

export function button(label: string, onclick: () => unknown): HTMLElementTagNameMap['vscode-button'] {
  return element('vscode-button', { secondary: true, onclick }, label);
}

export function iconButton(codicon: string, label: string, onclick: () => unknown): HTMLButtonElement {
  return element('button', { className: 'icon-button', title: label, ariaLabel: label, onclick }, icon(codicon));
}

export function notice(severity: 'error' | 'info', text: string, ...actions: Child[]): HTMLElement {
  const message = element('span', { className: 'grow' }, text);
  return element('div', { className: `notice ${severity}` }, icon(severity), message, ...actions);
}
