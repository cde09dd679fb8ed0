/** Decodes one page, and trusts none of its lengths. */
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import type { CompressionCodec, DataReader, Encoding, PageHeader, SchemaElement } from 'hyparquet';
import { Damage } from './footer';
import * as library from './hyparquet.js';
import { plainSpans, spansOf, type Span, type Spans } from './spans';

export type Raw = boolean | number | bigint | Span;

export type Values = ArrayLike<Raw> | Spans;

/** A column that holds values, and the greatest levels that they can have. */
export interface Leaf {
  /** Its place among the chunks of a row group. */
  index: number;
  element: SchemaElement;
  definition: number;
  repetition: number;
}

export interface Page {
  /** Of entries, which include nulls and empty lists. */
  count: number;
  definitions?: Uint8Array;
  repetitions?: Uint8Array;
  values: Values;
  /** The values are places in the dictionary. */
  indexed: boolean;
}

/** A valid file that uses a part of the format that is not read. */
export class Unsupported extends Error {}

export function decodeDictionary(bytes: Uint8Array, header: PageHeader, leaf: Leaf, codec: CompressionCodec): Values {
  const reader = readerOf(unpack(bytes, header.uncompressed_page_size, codec));
  return decodeValues(reader, 'PLAIN', header.dictionary_page_header?.num_values ?? 0, leaf, () => {});
}

/** `reserve` is told of memory that the header does not show, before it is taken. */
export function decodePage(
  bytes: Uint8Array,
  header: PageHeader,
  leaf: Leaf,
  codec: CompressionCodec,
  reserve: (bytes: number) => void,
): Page {
  const second = header.data_page_header_v2;
  const own = second ?? header.data_page_header;
  if (!own) throw new Damage('a page has no header');
  const { num_values: count, encoding } = own;
  let reader = readerOf(second ? bytes : unpack(bytes, header.uncompressed_page_size, codec));
  const levels = (greatest: number, length?: number, written?: Encoding): Uint8Array | undefined => {
    if (greatest === 0) {
      reader.offset += length ?? 0;
      return undefined;
    }
    if (written === 'BIT_PACKED') throw new Unsupported('the encoding BIT_PACKED');
    return readRuns(section(reader, length), 32 - Math.clz32(greatest), new Uint8Array(count));
  };
  const first = header.data_page_header;
  const repetitions = levels(leaf.repetition, second?.repetition_levels_byte_length, first?.repetition_level_encoding);
  const definitions = levels(leaf.definition, second?.definition_levels_byte_length, first?.definition_level_encoding);
  let present = count;
  for (let at = 0; definitions && at < count; at++) {
    const level = definitions[at] as number;
    if (level > leaf.definition) throw new Damage('a level is out of range');
    if (level < leaf.definition) present--;
  }
  if (second && present > 0) {
    const size = header.uncompressed_page_size - reader.offset;
    reader = readerOf(unpack(bytes.subarray(reader.offset), size, second.is_compressed ? codec : 'UNCOMPRESSED'));
  }
  const values = decodeValues(reader, encoding, present, leaf, reserve);
  return { count, definitions, repetitions, values, indexed: encoding.endsWith('_DICTIONARY') };
}

function decodeValues(
  reader: DataReader,
  encoding: Encoding,
  count: number,
  { element }: Leaf,
  reserve: (bytes: number) => void,
): Values {
  if (count === 0) return [];
  const { type = 'BYTE_ARRAY', type_length: length } = element;
  const isFixed = type === 'FIXED_LEN_BYTE_ARRAY';
  if (isFixed && !(Number(length) > 0)) throw new Damage('its values have no length');
  const checked = (values: Values): Values => {
    if (reader.offset > reader.view.byteLength) throw new Damage('a page ends before its values do');
    return values;
  };
  switch (encoding) {
    case 'PLAIN':
      // The library's own reading of an INT96 loses the day where the time is negative.
      if (type === 'INT96') return plainSpans(reader, count, 12);
      if (type === 'BYTE_ARRAY') return plainSpans(reader, count);
      if (isFixed) return plainSpans(reader, count, length);
      return checked(library.readPlain(reader, type, count, length));
    case 'PLAIN_DICTIONARY':
    case 'RLE_DICTIONARY': {
      const rest = section({ ...reader, offset: reader.offset + 1 }, reader.view.byteLength - reader.offset - 1);
      return readRuns(rest, reader.view.getUint8(reader.offset), new Int32Array(count));
    }
    case 'RLE':
      if (type !== 'BOOLEAN') throw new Damage('an encoding does not suit its type');
      return readRuns(section(reader), 1, new Uint8Array(count));
    case 'BYTE_STREAM_SPLIT': {
      const values = library.byteStreamSplit(reader, count, type, length);
      return isFixed ? spansOf(values as Uint8Array[]) : values;
    }
    case 'DELTA_BINARY_PACKED': {
      const values = type === 'INT32' ? new Int32Array(count) : new BigInt64Array(count);
      library.deltaBinaryUnpack(reader, count, values);
      return values;
    }
    case 'DELTA_LENGTH_BYTE_ARRAY': {
      const values = new Array<Uint8Array>(count);
      library.deltaLengthByteArray(reader, count, values);
      return checked(spansOf(values));
    }
    case 'DELTA_BYTE_ARRAY': {
      const [prefixes, suffixes, ahead] = [new Int32Array(count), new Int32Array(count), { ...reader }];
      library.deltaBinaryUnpack(ahead, count, prefixes);
      library.deltaBinaryUnpack(ahead, count, suffixes);
      reserve([prefixes, suffixes].reduce((all, sizes) => sizes.reduce((sum, size) => sum + Math.abs(size), all), 0));
      const values = new Array<Uint8Array>(count);
      library.deltaByteArray(reader, count, values);
      return checked(spansOf(values));
    }
    default:
      throw new Unsupported(`the encoding ${encoding ?? 'of a later version of Parquet'}`);
  }
}

function unpack(bytes: Uint8Array, size: number, codec: CompressionCodec): Uint8Array {
  const page = size === 0 ? new Uint8Array() : decompress(bytes, size, codec);
  if (page.length !== size) throw new Damage('a page is not of its stated size');
  return page;
}

/** Never gives more than `size` bytes. */
function decompress(bytes: Uint8Array, size: number, codec: CompressionCodec): Uint8Array {
  if (codec === 'UNCOMPRESSED') return bytes;
  if (codec === 'GZIP') return gunzipSync(bytes, { maxOutputLength: size });
  if (codec === 'BROTLI') return brotliDecompressSync(bytes, { maxOutputLength: size });
  if (codec === 'ZSTD') return library.decompressZstd(bytes, new Uint8Array(size));
  if (codec === 'SNAPPY' && library.readVarInt(readerOf(bytes)) !== size) return new Uint8Array();
  const decompressor = library.compressors[codec];
  if (!decompressor) throw new Unsupported(`the codec ${codec ?? 'of a later version of Parquet'}`);
  return decompressor(bytes, size);
}

export function readerOf(bytes: Uint8Array): DataReader {
  return { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
}

/** Takes the next bytes, whose length stands before them unless it is given. */
function section(reader: DataReader, given?: number): DataReader {
  const { view } = reader;
  const length = given ?? view.getUint32(reader.offset, true);
  const start = reader.offset + (given === undefined ? 4 : 0);
  reader.offset = start + length;
  if (reader.offset > view.byteLength) throw new Damage('a page ends before its values do');
  return { view: new DataView(view.buffer, view.byteOffset + start, length), offset: 0 };
}

/** Parquet's mix of repeated and bit-packed runs. The library's decoder lets a damaged run grow to gigabytes. */
function readRuns<T extends Uint8Array | Int32Array>(reader: DataReader, width: number, output: T): T {
  if (width > 31) throw new Damage('a bit width is out of range');
  const { view } = reader;
  for (let filled = 0; filled < output.length;) {
    const header = library.readVarInt(reader);
    const length = header >>> 1;
    const end = Math.min(filled + (header & 1 ? length * 8 : length), output.length);
    if (header & 1) {
      for (let bit = reader.offset * 8; filled < end; filled++) {
        let value = 0;
        for (let got = 0; got < width;) {
          const taken = Math.min(8 - (bit & 7), width - got);
          value |= ((view.getUint8(bit >>> 3) >> (bit & 7)) & ((1 << taken) - 1)) << got;
          got += taken;
          bit += taken;
        }
        output[filled] = value;
      }
      reader.offset += length * width;
    } else {
      let value = 0;
      for (let shift = 0; shift < width; shift += 8) value |= view.getUint8(reader.offset++) << shift;
      output.fill(value, filled, end);
      filled = end;
    }
  }
  return output;
}
