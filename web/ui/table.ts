import { setText } from './text.js';

/** The rest of a cell is padding. */
const WHOLE = 0.98;

const watchers = new WeakMap<HTMLTableElement, IntersectionObserver>();

/** Part of a number reads as another number, so a cell at the edge of a scrolling table is hidden. */
function hideCutCells(table: HTMLTableElement): void {
  const root = table.parentElement as HTMLElement;
  const mark = ({ target, intersectionRatio, boundingClientRect }: IntersectionObserverEntry) => {
    const canFit = boundingClientRect.width <= root.clientWidth;
    target.classList.toggle('cut', canFit && intersectionRatio < WHOLE);
  };
  const watcher = new IntersectionObserver((entries) => entries.forEach(mark), {
    root,
    threshold: [0, 0.5, WHOLE],
  });
  for (const cell of table.querySelectorAll('td')) watcher.observe(cell);
  watchers.get(table)?.disconnect();
  watchers.set(table, watcher);
}

/** The first row and the first column are headings. */
export function fillTable(table: HTMLTableElement, rows: string[][]): void {
  table.replaceChildren();
  for (const [r, texts] of rows.entries()) {
    const cells = texts.map((text, c) => {
      const cell = document.createElement(r === 0 || c === 0 ? 'th' : 'td');
      setText(cell, text);
      return cell;
    });
    table.insertRow().append(...cells);
  }
  hideCutCells(table);
}
