import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';

/** An empty page that may run its own bundle and reach nothing else. No text of the user's is ever written into it. */
export function pageHtml(webview: vscode.Webview, bundles: vscode.Uri, name: string): string {
  const nonce = randomBytes(16).toString('hex');
  const address = (type: string): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(bundles, `${name}.${type}`)).toString();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    'img-src data:',
    'font-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="UTF-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="stylesheet" nonce="${nonce}" href="${address('css')}">
</head>
<body><script nonce="${nonce}" src="${address('js')}"></script></body>
</html>`;
}
