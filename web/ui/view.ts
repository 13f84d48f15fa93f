import { proxy, type Remote, wrap } from 'comlink';
import type { Progress } from '../work/progress.js';
import type { Work } from '../worker.js';
import { acceptFiles, copyOf, type Scale, Slider } from './controls.js';
import { setText } from './text.js';

type Task = (progress: Progress) => Promise<void>;

/** In the order in which they run, so that nothing stale is drawn or saved. */
const STAGES = ['open', 'draw', 'save'] as const;
type Stage = (typeof STAGES)[number];

/** One section of the page, with a worker of its own so that no view waits for another. */
export class View {
  readonly work: Remote<Work>;
  /** Shows what is open under the present settings. */
  draw: Task = async () => {};
  onLeave = () => {};

  private readonly started: Promise<void>;
  /** A task stays here until it ends, or until a newer one takes its place. */
  private readonly wanted = new Map<Stage, Task>();
  private isBusy = false;
  private isDrawn = false;
  /** It outlasts further changes of the settings, which would hide it before it is read. */
  private saveNotice = '';

  constructor(private readonly section: HTMLElement) {
    section.prepend(copyOf('status'));
    this.find('.results').prepend(copyOf('heading'));
    this.find('form').addEventListener('submit', (event) => event.preventDefault());
    const worker = new Worker(new URL('../worker.ts', import.meta.url), { type: 'module' });
    this.work = wrap(worker);
    this.started = new Promise((resolve, reject) => {
      worker.onerror = () => reject(new Error('The worker did not load. Reload the page.'));
      this.work.ready().then(resolve, reject);
    });
    this.started.catch(() => this.say('h2', 'Could not start'));
  }

  find<T extends HTMLElement = HTMLElement>(selector: string): T {
    return this.section.querySelector(selector) as T;
  }

  say(selector: string, text: string): void {
    setText(this.find(selector), text);
  }

  slider(id: string, scale: Scale, value: number, onChange = () => this.update()): Slider {
    const slider = new Slider(this.find(`#${id}`), onChange);
    slider.reset(scale, value);
    return slider;
  }

  menu(id: string): HTMLSelectElement {
    const menu = this.find<HTMLSelectElement>(`#${id}`);
    menu.addEventListener('change', () => this.update());
    return menu;
  }

  /** Runs `task`, and draws what it has opened. */
  open(task: Task): void {
    this.want('open', async (progress) => {
      await task(progress);
      this.wanted.set('draw', (next) => this.draw(next));
    });
  }

  update(): void {
    this.want('draw', (progress) => this.draw(progress));
  }

  /** Opens the files that are chosen or dropped together. */
  onFiles(open: (files: File[], progress: Progress) => Promise<void>): void {
    acceptFiles(this.section, (files) => this.open((progress) => open(files, progress)));
  }

  /** The same for a view that takes one file. `kind` is as for `reading`. */
  onFile(kind: string, open: (file: File, progress: Progress) => Promise<void>): void {
    this.onFiles(([file], progress) => this.reading(file, kind, open(file, progress)));
  }

  /** Names the file if `work` fails. `kind` completes "could not be read as". */
  reading<Result>(file: File, kind: string, work: Promise<Result>): Promise<Result> {
    return work.catch((error: Error) => {
      const cause = file.size > 0 ? error.message : 'It is empty.';
      throw new Error(`${file.name} could not be read as ${kind}: ${cause}`);
    });
  }

  /**
   * `save` runs once the work that was asked for before it is done. A failure or a change before
   * then cancels it. Once it has begun, other work waits for it.
   */
  onSave(save: Task): void {
    this.find('.save').addEventListener('click', () => this.want('save', save));
  }

  private cancelSave(reason: string): void {
    if (this.wanted.delete('save')) this.saveNotice = `The save was cancelled, because ${reason}.`;
  }

  private sayError(message: string): void {
    this.say('.error', `${message} ${this.saveNotice}`.trim());
  }

  private async want(stage: Stage, task: Task): Promise<void> {
    if (stage === 'save' || (stage === 'open' && !this.isBusy)) this.saveNotice = '';
    if (stage === 'open') this.cancelSave('another file was opened');
    if (stage === 'draw') this.cancelSave('a setting was changed');
    this.wanted.set(stage, task);
    this.sayError('');
    if (this.isBusy) return;
    this.setBusy(true);
    for (let next = this.nextStage(); next; next = this.nextStage()) await this.run(next);
    this.setBusy(false);
  }

  private nextStage(): Stage | undefined {
    return STAGES.find((stage) => this.wanted.has(stage));
  }

  private async run(stage: Stage): Promise<void> {
    const task = this.wanted.get(stage) as Task;
    if (stage === 'save') this.wanted.delete(stage);
    const isOutdated = () =>
      stage !== 'save' && (this.nextStage() !== stage || this.wanted.get(stage) !== task);
    const bar = this.find<HTMLProgressElement>('progress');
    bar.removeAttribute('value');
    const progress = proxy(async (fraction: number) => {
      if (isOutdated()) throw new Error('The work is outdated.');
      bar.value = fraction;
    });
    try {
      await this.started;
      if (stage === 'draw') this.isDrawn = false;
      await task(progress);
      if (stage === 'draw') this.isDrawn = true;
    } catch (error) {
      if (isOutdated()) return;
      this.cancelSave('of this error');
      this.sayError((error as Error).message);
    }
    if (stage !== 'save' && this.wanted.get(stage) === task) this.wanted.delete(stage);
  }

  private setBusy(isBusy: boolean): void {
    this.isBusy = isBusy;
    this.section.ariaBusy = `${isBusy}`;
    this.find('.save')?.toggleAttribute('disabled', !isBusy && !this.isDrawn);
  }
}
