// Preloaded into a process: adds a line with the size of each file that it copies to COPIES_FILE.
const { appendFileSync, promises, statSync } = process.getBuiltinModule('node:fs');

const { copyFile } = promises;
promises.copyFile = async (from, to, mode) => {
  await copyFile(from, to, mode);
  appendFileSync(process.env.COPIES_FILE, `${statSync(to).size}\n`);
};
