// The page's end of the port to a processor.
import type { Command, Report } from './messages.js';

/** News that a context has closed can overtake the last answers of its processors. */
const LAST_ANSWERS_MS = 100;

export class ProcessorLink {
  /** Why the processor has ended, if it has. */
  ending: string | undefined;
  private readonly waiting = new Map<number, (value?: number) => void>();
  private requests = 0;
  private readonly lifetime = new AbortController();
  /** Aborts when the processor ends. */
  readonly ended = this.lifetime.signal;

  constructor(
    private readonly port: MessagePort,
    onFailure: (cause: string) => void,
  ) {
    port.addEventListener('message', ({ data }: MessageEvent<Report>) => {
      if ('failure' in data) {
        this.end(data.failure);
        onFailure(data.failure);
      } else {
        this.waiting.get(data.id)?.(data.value);
        this.waiting.delete(data.id);
      }
    });
    port.start();
  }

  /** Resolves with the answer, or with nothing if the processor ends first. */
  ask(command: Command): Promise<number | undefined> {
    if (this.ending) return Promise.resolve(undefined);
    const id = this.requests++;
    this.port.postMessage({ id, command });
    return new Promise((resolve) => this.waiting.set(id, resolve));
  }

  /** Tells the processor to free its heap. */
  close(cause: string): void {
    this.ask({ kind: 'dispose' });
    this.end(cause);
  }

  private end(cause: string): void {
    this.ending ??= cause;
    this.lifetime.abort();
    setTimeout(() => {
      for (const resolve of this.waiting.values()) resolve();
      this.waiting.clear();
    }, LAST_ANSWERS_MS);
  }
}
