import {
  CellStyleModule,
  ClientSideRowModelApiModule,
  ClientSideRowModelModule,
  ColumnApiModule,
  createGrid,
  LargeTextEditorModule,
  QuickFilterModule,
  RenderApiModule,
  RowApiModule,
  RowSelectionModule,
  RowStyleModule,
  ScrollApiModule,
  SelectEditorModule,
  TextEditorModule,
  themeQuartz,
  type GridApi,
  type GridOptions,
} from 'ag-grid-community';
import { element } from './dom';

const modules = [
  CellStyleModule,
  ClientSideRowModelApiModule,
  ClientSideRowModelModule,
  ColumnApiModule,
  LargeTextEditorModule,
  QuickFilterModule,
  RenderApiModule,
  RowApiModule,
  RowSelectionModule,
  RowStyleModule,
  ScrollApiModule,
  SelectEditorModule,
  TextEditorModule,
];

const theme = themeQuartz.withParams({
  accentColor: 'var(--vscode-focusBorder)',
  backgroundColor: 'var(--vscode-editor-background)',
  foregroundColor: 'var(--vscode-foreground)',
  borderColor: 'var(--line)',
  browserColorScheme: 'inherit',
  fontFamily: 'var(--vscode-font-family)',
  fontSize: 'var(--vscode-font-size)',
  dataFontSize: 'var(--vscode-font-size)',
  headerBackgroundColor: 'var(--vscode-editor-background)',
  headerFontWeight: 600,
  headerHeight: 28,
  rowHeight: 26,
  spacing: 4,
  cellHorizontalPadding: 8,
  borderRadius: 2,
  wrapperBorder: false,
  wrapperBorderRadius: 0,
  rowBorder: { color: 'var(--vscode-tree-tableColumnsBorder, var(--line))' },
  rowHoverColor: 'var(--vscode-list-hoverBackground, transparent)',
  selectedRowBackgroundColor: 'var(--vscode-list-inactiveSelectionBackground, transparent)',
  checkboxUncheckedBackgroundColor: 'var(--vscode-checkbox-background)',
  checkboxUncheckedBorderColor: 'var(--vscode-checkbox-border)',
  checkboxCheckedBackgroundColor: 'var(--vscode-checkbox-background)',
  checkboxCheckedBorderColor: 'var(--vscode-checkbox-border)',
  checkboxCheckedShapeColor: 'var(--vscode-checkbox-foreground)',
  inputBackgroundColor: 'var(--vscode-input-background)',
  inputTextColor: 'var(--vscode-input-foreground)',
});

/** A grid in VS Code's colours. A cell renderer must return an element: the library takes a string for markup. */
export function themedGrid<Row>(parent: HTMLElement, options: GridOptions<Row>): GridApi<Row> {
  const common: GridOptions<Row> = {
    theme,
    styleNonce: document.querySelector<HTMLElement>('script[nonce]')?.nonce,
    animateRows: false,
    suppressNoRowsOverlay: true,
    stopEditingWhenCellsLoseFocus: true,
    // Tab leaves the grid, as it leaves a list; the arrow keys move within it.
    tabToNextCell: () => false,
    rowData: [],
  };
  const defaultColDef = { cellDataType: false, suppressMovable: true, ...options.defaultColDef };
  return createGrid(parent, { ...common, ...options, defaultColDef }, { modules });
}

/** A cell renderer that shows the whole of a text that does not fit on hovering. */
export function titled({ value }: { value?: string | null }): HTMLElement {
  return element('span', { title: value ?? '' }, value ?? '');
}
