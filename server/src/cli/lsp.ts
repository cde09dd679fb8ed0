import { Option, type Command } from 'commander';

export function addLsp(program: Command): void {
  program
    .command('lsp')
    .description('run the language server, for editors other than VS Code')
    .option('--stdio', 'talk over standard input and output (the default)')
    // Editors add this by themselves.
    .addOption(new Option('--clientProcessId <pid>', 'exit when this process does').hideHelp())
    .action(async () => {
      const { serveStdio } = await import('../lsp/stdio.js');
      serveStdio();
      // The server ends the process itself, when the editor says so or goes away.
      await new Promise(() => undefined);
    });
}
