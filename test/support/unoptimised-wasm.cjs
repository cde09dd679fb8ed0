// What `--liftoff-only` does, for `NODE_OPTIONS`, which takes no such flag. It reaches the commands that others start.
// The tests' embedded databases are too small to gain from optimised WebAssembly, which doubles their time.
if (/[\\/](cli\.js|tidemark)$/.test(process.argv[1] ?? '')) {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--no-wasm-tier-up');
  setFlagsFromString('--no-wasm-dynamic-tiering');
}
