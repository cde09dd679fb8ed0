import type { FormSetting, ReplicationForm } from '../../../server/src/protocol/grid-replications';
import { element } from '../shared/dom';
import { settingsSection } from '../shared/settings';
import { SettingField, type OnChange } from './setting-field';

/** A setting goes to the first section whose pattern fits its name. */
const SECTIONS: [string, RegExp][] = [
  ['Staging', /^(schema|enabled|candidateKey)$|Field$/],
  ['Kinds of change', /Flag$|[dD]elete|^unchangedValue$/],
  ['Merging', /Period$|^(deltaSize|warehouse|rejectionThreshold)$/],
  ['Clean-up', /Retention$|^cleanup/],
  ['Object names', /./],
];

/** Its fields are kept and brought up to date, so that saving one does not take the focus from the next. */
export class SettingsForm {
  readonly root = element('div');
  private readonly fields = new Map<string, SettingField>();
  private layout = '';

  constructor(private readonly onChange: OnChange) {}

  show(form: ReplicationForm | null): void {
    const settings = form?.settings ?? [];
    const layout = JSON.stringify(settings.map(({ path, choices }) => [path, choices]));
    if (layout !== this.layout) this.build(settings);
    this.layout = layout;
    for (const setting of settings) this.fields.get(setting.name)?.show(setting);
  }

  private build(settings: FormSetting[]): void {
    this.fields.clear();
    const sections = SECTIONS.flatMap((section) => {
      const members = settings.filter(({ name }) => SECTIONS.find(([, pattern]) => pattern.test(name)) === section);
      const fields = members.map((setting) => {
        const field = new SettingField(setting, this.onChange);
        this.fields.set(setting.name, field);
        return field.root;
      });
      return settingsSection(section[0], fields);
    });
    this.root.replaceChildren(...(settings.length > 0 ? sections : []));
  }
}
