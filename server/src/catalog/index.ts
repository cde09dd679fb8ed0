export { analyseCatalog, type Analysis } from './analyse-catalog';
export { reportDiagnostic, type Diagnostic } from './diagnostic';
export { displayName, MAX_NAME_BYTES, targetName } from './names';
export { metadataNames, parseCatalog } from './parse-catalog';
export { isExactSelector, selectObjects, selectorSources } from './selectors';
export { stagingMetadataName } from './replication';
export { selectReplicatedTables } from './select-replicated';
export { stagingMetadata } from './staging';
