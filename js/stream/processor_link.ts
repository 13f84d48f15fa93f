// The page's end of the port to a processor.
import type { Command, Report } from './messages.js';

export class ProcessorLink {
  /** Why the processor has ended, if it has. */
  ending: string | undefined;
  private readonly waiting = new Map<number, (value?: number) => void>();
  private requests = 0;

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

  end(cause: string): void {
    this.ending ??= cause;
    for (const resolve of this.waiting.values()) resolve();
    this.waiting.clear();
  }
}
