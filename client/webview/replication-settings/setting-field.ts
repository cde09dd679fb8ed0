import '@vscode-elements/elements/dist/vscode-checkbox/index.js';
import '@vscode-elements/elements/dist/vscode-option/index.js';
import '@vscode-elements/elements/dist/vscode-single-select/index.js';
import '@vscode-elements/elements/dist/vscode-textfield/index.js';
import type { FormSetting } from '../../../server/src/protocol/grid-replications';
import { element, icon, iconButton } from '../shared/dom';

/** With no value, the key is taken out and the setting is inherited again. */
export type OnChange = (setting: FormSetting, value?: string | string[]) => Promise<void>;

interface Control {
  root: HTMLElement;
  show(setting: FormSetting): void;
}

type Save = (values: string[]) => unknown;

const ORIGINS = { replication: 'From the replication', default: 'Default' };

export class SettingField {
  readonly root: HTMLElement;
  private readonly control: Control;
  private readonly origin = element('span', { className: 'origin' });
  private readonly reset: HTMLButtonElement;
  private readonly problems = element('div', { className: 'problems' });

  constructor(
    private setting: FormSetting,
    onChange: OnChange,
  ) {
    const label = labelOf(setting.name);
    const save: Save = (values) => onChange(this.setting, setting.isList && values.length > 0 ? values : values[0]);
    const { choices, isList } = setting;
    this.control = !choices ? textControl(label, isList, save) : (isList ? boxes : dropDown)(label, choices, save);
    this.reset = iconButton('discard', `Reset ${label}`, () => save([]));
    const heading = element(
      'div',
      { className: 'heading' },
      element('strong', { title: setting.name }, label),
      this.origin,
      this.reset,
    );
    const help = element('div', { className: 'muted' }, ...withCode(setting.description));
    this.root = element(
      'div',
      { className: 'form-field', role: 'group', ariaLabel: label },
      heading,
      help,
      this.control.root,
      this.problems,
    );
  }

  show(setting: FormSetting): void {
    const { own, inherited, problems } = (this.setting = setting);
    this.control.show(setting);
    this.root.classList.toggle('own', own !== undefined);
    this.origin.textContent = own ? 'Set here' : inherited ? ORIGINS[inherited.from] : 'Not set';
    this.reset.hidden = !own;
    this.problems.replaceChildren(
      ...problems.map((it) => element('div', {}, icon(it.severity), ...withCode(it.message))),
    );
  }
}

/** `mergePeriod` reads "Merge period", and `suffixes.table` "Suffixes: table". */
function labelOf(name: string): string {
  const words = name.replace('.', ': ').replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function withCode(text: string): (Node | string)[] {
  return text.split('`').map((part, at) => (at % 2 === 1 ? element('code', {}, part) : part));
}

function textControl(label: string, isList: boolean, save: Save): Control {
  const root = element('vscode-textfield', { label });
  let isTyping = false;
  root.addEventListener('input', () => (isTyping = true));
  root.addEventListener('focusout', () => (isTyping = false));
  root.addEventListener('change', () => {
    isTyping = false;
    save((isList ? root.value.split(',') : [root.value]).map((text) => text.trim()).filter(Boolean));
  });
  return {
    root,
    show({ own, inherited }) {
      if (!isTyping) root.value = own?.join(', ') ?? '';
      root.placeholder = inherited?.values.join(', ') ?? '';
    },
  };
}

function dropDown(label: string, choices: string[], save: Save): Control {
  const options = choices.map((value) => element('vscode-option', { value }, value));
  const root = element('vscode-single-select', { label }, ...options);
  root.addEventListener('change', () => save([root.value]));
  return {
    root,
    show({ own, inherited }) {
      const [value = ''] = own ?? inherited?.values ?? [];
      options.forEach((option) => (option.selected = option.value === value));
      root.selectedIndex = choices.indexOf(value);
    },
  };
}

function boxes(label: string, choices: string[], save: Save): Control {
  const all = choices.map((value) => element('vscode-checkbox', { label: value, value }));
  let ticked: string[] = [];
  for (const box of all) {
    box.addEventListener('change', () => {
      ticked = [...ticked.filter((value) => value !== box.value), ...(box.checked ? [box.value] : [])];
      save(ticked);
    });
  }
  return {
    root: element('div', { className: 'boxes', title: label }, ...all),
    show({ own, inherited }) {
      ticked = own ?? inherited?.values ?? [];
      all.forEach((box) => (box.checked = ticked.includes(box.value)));
    },
  };
}
