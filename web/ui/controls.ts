/** A copy of one of the page's templates. */
export function copyOf(template: string): DocumentFragment {
  const { content } = document.querySelector(`template#${template}`) as HTMLTemplateElement;
  return content.cloneNode(true) as DocumentFragment;
}

export interface Scale {
  min: number;
  max: number;
  /** Makes the slider logarithmic above this value, and linear below it. */
  logAbove?: number;
}

/** The positions of a logarithmic slider. */
const NOTCHES = 400;
/** More would not fit beside a slider's label. */
const MOST_DIGITS = 7;

/** One number, with a slider for the mouse and a box for exact values. */
export class Slider {
  private readonly range: HTMLInputElement;
  private readonly box: HTMLInputElement;
  private readonly unit: string;
  private scale: Scale = { min: 0, max: 1 };
  private current = 0;

  /** Takes the place of an element that has its `id`, its label and a `data-unit`. */
  constructor(place: HTMLElement, onChange: () => void) {
    const { id, textContent: name } = place;
    const parts = copyOf('slider');
    [this.box, this.range] = parts.querySelectorAll('input');
    this.unit = place.dataset.unit ?? '';
    this.range.id = `${id}-slider`;
    this.box.id = id;
    this.box.ariaLabel = `${name} (${this.unit})`;
    parts.querySelector('span')?.append(this.unit);
    Object.assign(parts.querySelector('label') ?? {}, {
      htmlFor: this.range.id,
      textContent: name,
    });
    place.replaceWith(parts);

    this.range.addEventListener('input', () => {
      this.show(this.valueAt(this.range.valueAsNumber));
      onChange();
    });
    this.box.addEventListener('change', () => {
      this.set(this.typed);
      onChange();
    });
    this.box.addEventListener('keydown', (event) => {
      const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (!direction) return;
      event.preventDefault();
      this.set(this.stepped(this.typed, direction));
      onChange();
    });
  }

  get value(): number {
    return this.current;
  }

  reset(scale: Scale, value: number): void {
    this.scale = scale;
    const { min, max, logAbove } = scale;
    Object.assign(this.box, { min, max });
    Object.assign(this.range, logAbove ? { min: 0, max: NOTCHES } : { min, max });
    this.set(value);
  }

  private get typed(): number {
    return Number.isNaN(this.box.valueAsNumber) ? this.current : this.box.valueAsNumber;
  }

  /** The next whole number, or on a logarithmic scale the next number of two digits. */
  private stepped(value: number, direction: number): number {
    const { logAbove } = this.scale;
    // A value that is on a step, give or take rounding, must leave it.
    const nudged = value + direction * 1e-9 * (Math.abs(value) || 1);
    const step = logAbove ? 10 ** (Math.floor(Math.log10(Math.max(nudged, logAbove))) - 1) : 1;
    return step * (direction > 0 ? Math.ceil(nudged / step) : Math.floor(nudged / step));
  }

  private set(wanted: number): void {
    const rounded = Number(wanted.toPrecision(MOST_DIGITS));
    const value = Math.min(Math.max(rounded, this.scale.min), this.scale.max);
    this.range.valueAsNumber = this.positionOf(value);
    this.show(value);
  }

  private show(value: number): void {
    this.current = value;
    this.box.value = `${value}`;
    this.box.style.minWidth = `${this.box.value.length + 2}ch`;
    this.range.ariaValueText = `${value} ${this.unit}`;
  }

  private positionOf(value: number): number {
    const { min, max, logAbove } = this.scale;
    if (!logAbove) return value;
    return (NOTCHES * Math.log1p((value - min) / logAbove)) / Math.log1p((max - min) / logAbove);
  }

  private valueAt(position: number): number {
    const { min, max, logAbove } = this.scale;
    if (!logAbove) return position;
    if (position === NOTCHES) return max;
    const above = logAbove * Math.expm1((position / NOTCHES) * Math.log1p((max - min) / logAbove));
    return Number((min + above).toPrecision(3));
  }
}

const hasFiles = ({ dataTransfer }: DragEvent) => dataTransfer?.types.includes('Files') ?? false;

/** Keeps the browser from leaving the page to show a file that is dropped on it. */
export function holdDroppedFiles(): void {
  for (const type of ['dragover', 'drop'] as const)
    addEventListener(type, (event) => hasFiles(event) && event.preventDefault());
}

/** Puts a file chooser in a section's form. While the section shows, it takes files dropped anywhere. */
export function acceptFiles(section: HTMLElement, accept: (files: File[]) => void): void {
  const parts = copyOf('chooser');
  const input = parts.querySelector('input') as HTMLInputElement;
  input.accept = section.dataset.accept ?? '';
  input.multiple = 'multiple' in section.dataset;
  parts.querySelector('strong')?.append(section.dataset.opens ?? '');
  section.querySelector('form')?.prepend(parts);

  const take = (files?: FileList | null) => files?.length && accept([...files]);
  input.addEventListener('change', () => {
    take(input.files);
    input.value = '';
  });
  for (const type of ['dragover', 'dragleave', 'drop'] as const) {
    addEventListener(type, (event) => {
      if (section.hidden || !hasFiles(event)) return;
      section.classList.toggle('dragging', type === 'dragover');
      if (type === 'drop') take(event.dataTransfer?.files);
    });
  }
}

/** Gives a player a new sound, and frees its last one. */
export function setSound(player: HTMLAudioElement, sound: Blob): void {
  URL.revokeObjectURL(player.src);
  player.src = URL.createObjectURL(sound);
}

/** Saves `blob` under the name of the file that it came from, with a new ending. */
export function download(blob: Blob, sourceName: string, ending: string): void {
  const href = URL.createObjectURL(blob);
  const name = sourceName.replace(/\.[^.]*$/, '') + ending;
  Object.assign(document.createElement('a'), { href, download: name }).click();
  // A browser may still be asking where to put it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
