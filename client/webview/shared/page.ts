import '@vscode/codicons/dist/codicon.css';
import './page.css';
import { messageOf } from '../../../server/src/protocol/failure';
import type {
  CallName,
  CallParams,
  CallResult,
  PageMessage,
  PanelMessage,
  WebviewName,
  Webviews,
} from '../../../server/src/protocol/webviews';
import { element, iconButton, notice } from './dom';

/** A page's line to its panel. A call that fails and is not caught shows in the page's one error display. */
export class Page<V extends WebviewName> {
  private readonly api = acquireVsCodeApi();
  private readonly waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  private readonly events = new EventTarget();
  private readonly errors = element('div', { role: 'alert' });
  private lastId = 0;

  constructor() {
    document.body.append(this.errors);
    window.addEventListener('message', ({ data }: MessageEvent<PanelMessage>) => this.receive(data));
    window.addEventListener('unhandledrejection', ({ reason }) => {
      const dismiss = iconButton('close', 'Dismiss', () => this.clearError());
      this.errors.replaceChildren(notice('error', messageOf(reason), dismiss));
    });
  }

  call<C extends CallName<V>>(call: C, params: CallParams<V, C>): Promise<CallResult<V, C>> {
    const message: PageMessage = { id: ++this.lastId, call, params };
    return new Promise((resolve, reject) => {
      this.waiting.set(message.id, { resolve, reject });
      this.api.postMessage(message);
    });
  }

  on(event: Webviews[V]['events'], listener: () => unknown): void {
    this.events.addEventListener(event, listener);
  }

  clearError(): void {
    this.errors.replaceChildren();
  }

  private receive(message: PanelMessage): void {
    if ('event' in message) return void this.events.dispatchEvent(new Event(message.event));
    const caller = this.waiting.get(message.id);
    this.waiting.delete(message.id);
    if ('error' in message) caller?.reject(new Error(message.error));
    else caller?.resolve(message.result);
  }
}

/** Never runs `work` twice at once: calls made meanwhile become one more run. */
export function coalesced(work: () => Promise<void>): () => Promise<void> {
  let running = false;
  let again = false;
  return async function run(): Promise<void> {
    again = running;
    if (running) return;
    running = true;
    try {
      await work();
    } finally {
      running = false;
      if (again) void run();
    }
  };
}
