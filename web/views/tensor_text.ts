// A tensor's values as words and numbers.
import type { DType } from 'tfjs-backend-argand';
import type { Element, Preview } from '../work/matrix.js';

/** The fewest digits that read back as the same value of this dtype. */
function numberText(value: number, dtype: DType): string {
  if (Object.is(value, -0)) return '-0';
  if (dtype === 'float32' || dtype === 'complex64') {
    for (let digits = 1; digits <= 9; digits++) {
      const short = Number(value.toPrecision(digits));
      if (Math.fround(short) === value) return `${short}`;
    }
  }
  return `${value}`;
}

export function valueText(value: Element | string, dtype: DType): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (dtype === 'bool') return `${value.re !== 0}`;
  if (value.im === undefined) return numberText(value.re, dtype);
  const im = numberText(value.im, dtype);
  return `${numberText(value.re, dtype)}${im.startsWith('-') ? '' : '+'}${im}i`;
}

/** Such as "2.5 at [0, 7]". `index` is any place in the element's matrix. */
export function elementText(element: Element, dtype: DType, index: number[]): string {
  const place = [...index.slice(0, -2), element.row, element.column];
  return `${valueText(element, dtype)} at [${place.slice(place.length - index.length).join(', ')}]`;
}

export function summaryOf(preview: Preview, dtype: DType, index: number[]): string {
  const { height, width, rows, columns, isComplex, lowest, highest, notFinite } = preview;
  const [low, high] = [lowest, highest].map((element) => elementText(element, dtype, index));
  const range = isComplex ? `Largest in magnitude: ${high}.` : `Lowest: ${low}. Highest: ${high}.`;
  const cell = Math.ceil(height / rows) * Math.ceil(width / columns);
  return [
    index.length > 2 && `The matrix at [${index.slice(0, -2).join(', ')}].`,
    notFinite < height * width && range,
    notFinite > 0 && `NaN or infinite, and not drawn: ${notFinite} of ${height * width}.`,
    cell > 1 && `Each point shows the extremes of up to ${cell} values.`,
  ]
    .filter(Boolean)
    .join(' ');
}
