// Prints doubles in tfjs's layout, but with all their digits: tfjs keeps seven decimals.
import { isComplex } from './dtypes.js';

const LONGEST_SHOWN_WHOLE = 20;
const SHOWN_AT_EACH_END = 3;
const INDENT = '    ';

function formatValue(values: ArrayLike<number>, at: number, dtype: string): string {
  if (!isComplex(dtype)) return `${values[at]}`;
  const im = values[2 * at + 1];
  return `${values[2 * at]} ${im < 0 ? '-' : '+'} ${Math.abs(im)}j`;
}

/** The positions to show along an axis; null stands for those left out. */
function shownAlong(extent: number): (number | null)[] {
  const from = (first: number, length: number) => Array.from({ length }, (_, i) => first + i);
  if (extent <= LONGEST_SHOWN_WHOLE) return from(0, extent);
  return [
    ...from(0, SHOWN_AT_EACH_END),
    null,
    ...from(extent - SHOWN_AT_EACH_END, SHOWN_AT_EACH_END),
  ];
}

export function formatTensor(
  values: ArrayLike<number>,
  shape: number[],
  dtype: string,
  verbose: boolean,
): string {
  const format = (axis: number, position: number): string => {
    if (axis === shape.length) return formatValue(values, position, dtype);
    const items = shownAlong(shape[axis]).map((i) =>
      i === null ? '...' : format(axis + 1, position * shape[axis] + i),
    );
    const breaks = '\n'.repeat(shape.length - 1 - axis);
    return `[${items.join(breaks ? `,${breaks}${INDENT}${' '.repeat(axis + 1)}` : ', ')}]`;
  };
  const facts = [
    `  dtype: ${dtype}`,
    `  rank: ${shape.length}`,
    `  shape: [${shape}]`,
    '  values:',
  ];
  return ['Tensor', ...(verbose ? facts : []), INDENT + format(0, 0)].join('\n');
}
