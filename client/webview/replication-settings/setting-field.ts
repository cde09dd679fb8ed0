import '@vscode-elements/elements/dist/vscode-checkbox/index.js';
import type { FormSetting } from '../../../server/src/protocol/grid-replications';
import { dropDown, textBox } from '../shared/controls';
import { element } from '../shared/dom';
import { SettingFrame } from '../shared/settings';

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
  private readonly frame: SettingFrame;
  private readonly control: Control;
  private readonly origin = element('span', { className: 'origin' });

  constructor(
    private setting: FormSetting,
    onChange: OnChange,
  ) {
    const { choices, isList } = setting;
    const save: Save = (values) => onChange(this.setting, isList && values.length > 0 ? values : values[0]);
    this.frame = new SettingFrame(setting, () => save([]), this.origin);
    const { root, label, control } = this.frame;
    this.root = root;
    this.control = !choices ? textControl(label, isList, save) : (isList ? boxes : oneChoice)(label, choices, save);
    control.append(this.control.root);
  }

  show(setting: FormSetting): void {
    const { own, inherited, problems } = (this.setting = setting);
    this.control.show(setting);
    this.root.classList.toggle('own', own !== undefined);
    this.origin.textContent = own ? 'Set here' : inherited ? ORIGINS[inherited.from] : 'Not set';
    this.frame.reset.hidden = !own;
    this.frame.showNotes(problems);
  }
}

function textControl(label: string, isList: boolean, save: Save): Control {
  let isTyping = false;
  const root = textBox(label, '', '', (typed) => {
    isTyping = false;
    save((isList ? typed.split(',') : [typed]).map((text) => text.trim()).filter(Boolean));
  });
  root.addEventListener('input', () => (isTyping = true));
  root.addEventListener('focusout', () => (isTyping = false));
  return {
    root,
    show({ own, inherited }) {
      if (!isTyping) root.value = own?.join(', ') ?? '';
      root.placeholder = inherited?.values.join(', ') ?? '';
    },
  };
}

function oneChoice(label: string, choices: string[], save: Save): Control {
  const root = dropDown(label, undefined, choices, (value) => save([value]));
  return {
    root,
    show({ own, inherited }) {
      const [value = ''] = own ?? inherited?.values ?? [];
      root.querySelectorAll('vscode-option').forEach((option) => (option.selected = option.value === value));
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
