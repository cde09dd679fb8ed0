/** The kinds of column that the grids of objects and of fields share. */
import type { ColDef, ICellRendererParams } from 'ag-grid-community';
import type { DriftMark } from '../../../server/src/protocol/catalogs';
import type { SettingCell } from '../../../server/src/protocol/grid';
import { element, icon, type Child } from '../shared/dom';

export function rendered<Row>(render: (row: Row) => HTMLElement): ColDef<Row> {
  return { cellRenderer: ({ data }: ICellRendererParams<Row>) => data && render(data) };
}

/** A cell that acts on a click or on Enter. A click with Ctrl or Shift only selects. */
export function acting<Row>(act: (row: Row) => unknown): ColDef<Row> {
  return {
    cellClass: 'action',
    onCellClicked({ data, event }) {
      const selects = event instanceof MouseEvent && (event.ctrlKey || event.metaKey || event.shiftKey);
      if (data && !selects) act(data);
    },
    suppressKeyboardEvent({ data, event }) {
      if (event.key !== 'Enter') return false;
      if (data && event.type === 'keydown') act(data);
      return true;
    },
  };
}

export function enabledColumn<Row extends { enabled: boolean }>(
  nameOf: (row: Row) => string,
  toggle: (row: Row) => unknown,
): ColDef<Row> {
  return {
    colId: 'enabled',
    headerName: 'Enabled',
    width: 76,
    valueGetter: ({ data }) => data?.enabled,
    getQuickFilterText: () => '',
    ...acting(toggle),
    ...rendered((row: Row) =>
      element('span', { className: 'switch', role: 'switch', ariaChecked: `${row.enabled}`, ariaLabel: nameOf(row) }),
    ),
  };
}

/** Shown only while a row has drifted. */
export function driftColumn<Row extends { drift?: DriftMark }>(): ColDef<Row> {
  return {
    colId: 'drift',
    headerName: 'Drift',
    width: 96,
    initialHide: true,
    valueGetter: ({ data }) => data?.drift?.word ?? '',
    equals: () => false,
    ...rendered(({ drift }: Row) =>
      element('span', { title: drift?.changes.join('\n') ?? '' }, drift && icon('diff-modified'), drift?.word),
    ),
  };
}

interface WithSettings<Key extends string> {
  settings: Partial<Record<Key, SettingCell>>;
}

function settingColumn<Key extends string, Row extends WithSettings<Key>>(key: Key, mark?: () => Child): ColDef<Row> {
  return {
    colId: key,
    valueGetter: ({ data }) => data?.settings[key]?.text ?? '',
    // The same text can change from inherited to own, which must be drawn again.
    equals: () => false,
    ...rendered(({ settings }: Row) => {
      const { text = '', inherited } = settings[key] ?? {};
      const title = inherited ? `${text}\nFrom ${inherited}` : text;
      return element('span', { className: inherited ? 'inherited' : '', title }, text, mark?.());
    }),
  };
}

export function pickedColumn<Key extends string, Row extends WithSettings<Key>>(
  key: Key,
  pick: (row: Row) => unknown,
): ColDef<Row> {
  return { ...settingColumn<Key, Row>(key, () => icon('chevron-down picker')), ...acting(pick) };
}

/** Emptying the cell takes the setting back to its default. The cell shows the new text once the file has it. */
export function typedColumn<Key extends string, Row extends WithSettings<Key>>(
  key: Key,
  save: (row: Row, value: string | undefined) => unknown,
): ColDef<Row> {
  return {
    ...settingColumn<Key, Row>(key),
    editable: true,
    valueSetter({ data, newValue }) {
      const text = String(newValue ?? '').trim();
      if (text !== (data.settings[key]?.text.trim() ?? '')) save(data, text || undefined);
      return false;
    },
  };
}
