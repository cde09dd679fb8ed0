/** The libraries that reading the binary log takes. They are bundled apart, and loaded at the first read. */
export { default as ZongJi } from '@vlasky/zongji';
export { Decompress } from 'fzstd';
