/** Every kind of file. A new one is a folder in `formats`, and a line here. It imports its library when it is used. */
export { csv } from './formats/csv/format';
export { excel } from './formats/excel/format';
export { json } from './formats/json/json';
export { parquet } from './formats/parquet/parquet';
