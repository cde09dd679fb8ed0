import type { ColDef, GridApi } from 'ag-grid-community';
import type { SettingValue } from '../../../server/src/protocol/edits';
import type { FieldRow, ObjectDetails, ObjectId } from '../../../server/src/protocol/grid';
import type { DataSide } from '../../../server/src/protocol/webviews';
import { element, iconButton } from '../shared/dom';
import { formField } from '../shared/form';
import { themedGrid } from '../shared/grid';
import { change, idOf, page } from './actions';
import { driftColumn, enabledColumn, typedColumn } from './cells';

/** The pane with one object's Field Details and Options. */
export class Details {
  readonly root = element('div', { className: 'details', hidden: true });
  private readonly name = element('span', { className: 'grow muted' });
  private readonly options = element('div');
  private readonly grid: GridApi<FieldRow>;
  private wanted?: ObjectId;
  private shown?: ObjectDetails;

  constructor(onClose: () => void) {
    const fields = element('div', { className: 'grid' });
    const close = iconButton('close', 'Close Field Details', () => {
      this.close();
      onClose();
    });
    const preview = (from: DataSide) => () => this.shown && page.call('preview', { ...idOf(this.shown), from });
    const source = iconButton('open-preview', 'Preview Source Data', preview('source'));
    const target = iconButton('database', 'Preview Loaded Data', preview('target'));
    const sample = iconButton('beaker', 'Preview Sample', preview('sample'));
    const profile = iconButton('graph', 'Show Profile', () => this.shown && page.call('profile', idOf(this.shown)));
    this.root.append(
      element(
        'section',
        { className: 'grow' },
        heading('Field Details', this.name, source, target, sample, profile),
        fields,
      ),
      element(
        'section',
        { className: 'options' },
        heading('Options', element('span', { className: 'grow' }), close),
        this.options,
      ),
    );
    this.grid = themedGrid<FieldRow>(fields, {
      columnDefs: this.columns(),
      getRowId: ({ data }) => `field ${data.name}`,
      rowClassRules: { off: ({ data }) => !data?.enabled },
    });
  }

  async open(id: ObjectId): Promise<void> {
    this.wanted = idOf(id);
    await this.refresh();
    if (this.shown) this.grid.setFocusedCell(0, 'enabled');
  }

  /** An open pane goes along with the focused row. */
  async follow(id: ObjectId): Promise<void> {
    if (!this.wanted || this.wanted.object === id.object) return;
    this.wanted = idOf(id);
    await this.refresh();
  }

  close(): void {
    this.wanted = this.shown = undefined;
    this.root.hidden = true;
  }

  async refresh(): Promise<void> {
    const { wanted } = this;
    if (!wanted) return;
    const details = await page.call('details', wanted);
    if (wanted !== this.wanted) return;
    if (!details) return this.close();
    const sameOptions =
      details.object === this.shown?.object && JSON.stringify(details.options) === JSON.stringify(this.shown?.options);
    this.shown = details;
    this.root.hidden = false;
    this.name.textContent = details.label;
    this.grid.setGridOption('rowData', details.fields);
    this.grid.setColumnsVisible(
      ['drift'],
      details.fields.some(({ drift }) => drift),
    );
    if (!sameOptions) this.showOptions(details);
  }

  /** A field saves to the object that it was made for, as a click on another row both ends the typing and turns the pane. */
  private showOptions(details: ObjectDetails): void {
    const fields = details.options.map(({ name, description, choices, isList, value }) =>
      formField({
        label: name,
        description: value.inherited ? `${description} The value shown comes from ${value.inherited}.` : description,
        choices,
        value: value.text,
        onChange: (text) => change([details], ['options', name], optionValue(text, isList)),
      }),
    );
    const none = element('div', { className: 'form-field muted' }, 'This connector has no options.');
    this.options.replaceChildren(...(fields.length > 0 ? fields : [none]));
  }

  private async save(setting: string[], value: SettingValue | undefined): Promise<void> {
    if (this.shown) await change([this.shown], setting, value);
  }

  private columns(): ColDef<FieldRow>[] {
    const typed = (key: keyof FieldRow['settings']): ColDef<FieldRow> =>
      typedColumn(key, ({ name }: FieldRow, value) => this.save(['fields', name, key], value));
    return [
      enabledColumn(
        ({ name }: FieldRow) => name,
        ({ name, enabled }) => this.save(['fields', name, 'enabled'], !enabled),
      ),
      { field: 'name', headerName: 'Field', flex: 2, minWidth: 110 },
      driftColumn(),
      { field: 'role', headerName: 'Role', width: 90 },
      { field: 'sourceType', headerName: 'Source Type', flex: 2, minWidth: 110 },
      { ...typed('as'), headerName: 'Target Name', flex: 2, minWidth: 110 },
      { ...typed('type'), headerName: 'Target Type', flex: 2, minWidth: 110 },
      {
        ...typed('mask'),
        headerName: 'Mask',
        width: 104,
        cellEditor: 'agSelectCellEditor',
        cellEditorParams: () => ({ values: ['', ...(this.shown?.masks ?? [])] }),
      },
      { ...typed('businessName'), headerName: 'Business Name', flex: 2, minWidth: 120 },
      { ...typed('description'), headerName: 'Description', flex: 3, minWidth: 110 },
    ];
  }
}

function optionValue(text: string, isList: boolean): SettingValue | undefined {
  if (text === '') return undefined;
  return isList ? text.split(',').map((item) => item.trim()) : text;
}

function heading(title: string, ...rest: HTMLElement[]): HTMLElement {
  return element('div', { className: 'toolbar' }, element('h2', {}, title), ...rest);
}
