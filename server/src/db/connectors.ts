/** Every kind of source. A new one is a folder beside the others, and a line here. */
export { postgres } from './postgres/server/connector';
export { mysql } from './mysql/connector';
export { sqlite } from './sqlite/connector';
export { csv, files } from './files/connector';
export { s3 } from './files/s3/connector';
export { embedded } from './postgres/embedded/connector';
