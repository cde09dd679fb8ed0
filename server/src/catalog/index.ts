export { analyseCatalog, type Analysis } from './analyse-catalog';
export { reportDiagnostic, type Diagnostic } from './diagnostic';
export { displayName, MAX_NAME_BYTES, targetName } from './names';
export { parseCatalog } from './parse-catalog';
export { isExactSelector, selectObjects, selectorSources } from './selectors';
