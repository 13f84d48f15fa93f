/** The first row and the first column are headings. */
export function fillTable(table: HTMLTableElement, rows: string[][]): void {
  table.replaceChildren();
  for (const [r, texts] of rows.entries()) {
    const cells = texts.map((textContent, c) =>
      Object.assign(document.createElement(r === 0 || c === 0 ? 'th' : 'td'), { textContent }),
    );
    table.insertRow().append(...cells);
  }
}
