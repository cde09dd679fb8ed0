/** A bundle of its own. Only the low layers are used, since those above round decimals and times. */
export { compressors, decompressZstd } from 'hyparquet-compressors';
export { parquetHeader } from 'hyparquet/src/column.js';
export { parseFloat16 } from 'hyparquet/src/convert.js';
export { deltaBinaryUnpack, deltaByteArray, deltaLengthByteArray } from 'hyparquet/src/delta.js';
export { byteStreamSplit } from 'hyparquet/src/encoding.js';
export { parquetMetadata, parquetSchema } from 'hyparquet/src/metadata.js';
export { readPlain } from 'hyparquet/src/plain.js';
export { readVarInt } from 'hyparquet/src/thrift.js';
