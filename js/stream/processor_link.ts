// The page's end of the port to a processor.
import type { Answer, Command, News, Reports } from './messages.js';

/** The processor of a closed context may still answer, or may be gone. */
const LAST_ANSWERS_MS = 1000;

export class ProcessorLink {
  /** Why the processor has ended, if it has. */
  ending: string | undefined;
  private readonly waiting = new Map<number, (answer?: Answer) => void>();
  private requests = 0;
  private readonly lifetime = new AbortController();
  /** Aborts when the processor ends. */
  readonly ended = this.lifetime.signal;

  constructor(
    private readonly port: MessagePort,
    onReports: (reports: Reports) => void,
    onFailure: (cause: string) => void,
  ) {
    port.addEventListener('message', ({ data }: MessageEvent<News>) => {
      if ('frames' in data) {
        onReports(data);
      } else if ('failure' in data) {
        this.end(data.failure);
        this.stopWaiting();
        onFailure(data.failure);
      } else {
        this.waiting.get(data.id)?.(data.answer);
        this.waiting.delete(data.id);
      }
    });
    port.start();
  }

  /** Resolves with the answer, or with nothing if the processor ends first. */
  ask<Expected extends Answer = number>(command: Command): Promise<Expected | undefined> {
    if (this.ending) return Promise.resolve(undefined);
    const id = this.requests++;
    this.port.postMessage({ id, command });
    return new Promise((resolve) => this.waiting.set(id, (answer) => resolve(answer as Expected)));
  }

  /** Tells the processor to free its heap. */
  close(cause: string): void {
    if (this.ending) return;
    this.ask({ kind: 'dispose' }).then(() => this.stopWaiting());
    this.end(cause);
    setTimeout(() => this.stopWaiting(), LAST_ANSWERS_MS);
  }

  private end(cause: string): void {
    this.ending ??= cause;
    this.lifetime.abort();
  }

  private stopWaiting(): void {
    for (const resolve of this.waiting.values()) resolve();
    this.waiting.clear();
  }
}
