import { createConnection } from 'vscode-languageserver/node';
import { serve } from './serve';

serve(createConnection(), { hasCommands: true });
