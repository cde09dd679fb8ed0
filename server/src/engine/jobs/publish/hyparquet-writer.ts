/** A bundle of its own, which is read only when Parquet is published. */
export { ByteWriter, ParquetWriter } from 'hyparquet-writer';
