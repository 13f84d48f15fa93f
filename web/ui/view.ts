import { proxy, type Remote, wrap } from 'comlink';
import type { Work } from '../worker.js';

/** One section of the page, with a worker of its own so that no view waits for another. */
export class View {
  readonly work: Remote<Work> = wrap(
    new Worker(new URL('../worker.ts', import.meta.url), { type: 'module' }),
  );

  /** For the worker to call with the fraction done. */
  readonly progress = proxy((fraction: number) => {
    this.find<HTMLProgressElement>('progress').value = fraction;
  });

  private readonly waiting = new Map<string, () => Promise<void>>();
  private isBusy = false;

  constructor(private readonly section: HTMLElement) {
    const status = document.querySelector('#status') as HTMLTemplateElement;
    this.find('.results').prepend(status.content.cloneNode(true));
    this.find('form').addEventListener('submit', (event) => event.preventDefault());
    this.find('form').addEventListener('input', () => this.showSliderValues());
    this.showSliderValues();
  }

  find<T extends HTMLElement = HTMLElement>(selector: string): T {
    return this.section.querySelector(selector) as T;
  }

  showSliderValues(): void {
    for (const slider of this.section.querySelectorAll<HTMLInputElement>('[type="range"]')) {
      this.find(`output[for="${slider.id}"]`).textContent =
        `${slider.value} ${slider.dataset.unit}`;
    }
  }

  /** Runs tasks one at a time. One that is still waiting gives way to a newer one of its kind. */
  async run(kind: string, task: () => Promise<void>): Promise<void> {
    this.waiting.set(kind, task);
    if (this.isBusy) return;
    this.setBusy(true);
    for (const [nextKind, next] of this.waiting) {
      this.waiting.delete(nextKind);
      this.find('.error').textContent = '';
      this.find('progress').removeAttribute('value');
      try {
        await this.work.ready();
        await next();
      } catch (error) {
        this.find('.error').textContent = (error as Error).message;
      }
    }
    this.setBusy(false);
  }

  private setBusy(isBusy: boolean): void {
    this.isBusy = isBusy;
    this.section.setAttribute('aria-busy', `${isBusy}`);
  }

  /** Opens each file that is chosen or dropped. `kind` completes "could not be read as". */
  onFile(kind: string, open: (file: File) => Promise<void>): void {
    const accept = (file?: File) =>
      file &&
      this.run('open', () =>
        open(file).catch((error: Error) => {
          throw new Error(
            `${file.name} could not be read as ${kind}. ${file.size > 0 ? error.message : 'It is empty.'}`,
          );
        }),
      );
    const input = this.find<HTMLInputElement>('[type="file"]');
    input.addEventListener('change', () => {
      accept(input.files?.[0]);
      input.value = '';
    });
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      this.section.addEventListener(type, (event) => {
        event.preventDefault();
        this.section.classList.toggle('dragging', type === 'dragover');
        if (type === 'drop') accept(event.dataTransfer?.files[0]);
      });
    }
  }

  /** Makes the view's link save `blob`, named after the file it came from. Returns its address. */
  offerDownload(blob: Blob, sourceName: string, ending: string): string {
    const link = this.find<HTMLAnchorElement>('a[download]');
    URL.revokeObjectURL(link.href);
    link.href = URL.createObjectURL(blob);
    link.download = sourceName.replace(/\.[^.]*$/, '') + ending;
    return link.href;
  }
}
