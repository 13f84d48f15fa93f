/** A block moves to the next line as a whole, and breaks only if no line can hold it. */
function blockOf(...parts: (Node | string)[]): HTMLElement {
  const block = document.createElement('span');
  block.className = 'whole';
  block.append(...parts);
  return block;
}

const BETWEEN_COMPLEX_PARTS = /(?<=\d)(?=[-+])/;

/** Sets an element's text so that its numbers stay whole. Browsers would break them at a minus sign. */
export function setText(element: Element, text: string): void {
  element.replaceChildren();
  for (const word of text.split(/( )/)) {
    if (!/\d|Infinity/.test(word)) element.append(word);
    else element.append(blockOf(...word.split(BETWEEN_COMPLEX_PARTS).map((part) => blockOf(part))));
  }
  element.normalize();
}
