// Preloaded into a measured process: notes its peak resident memory, in kibibytes, as it exits.
const { writeFileSync } = process.getBuiltinModule('node:fs');

process.on('exit', () => writeFileSync(process.env.PEAK_MEMORY_FILE, String(process.resourceUsage().maxRSS)));
