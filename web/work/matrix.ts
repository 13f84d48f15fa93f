// A matrix of a tensor's values, and the few of them that a plot can show.

export interface Matrix {
  height: number;
  width: number;
  /** Complex values are pairs. */
  values: ArrayLike<number>;
  isComplex: boolean;
}

export interface Element {
  row: number;
  column: number;
  re: number;
  im?: number;
  /** The value, or a complex one's magnitude. */
  level: number;
}

const MOST_SIDE = 256;
const MOST_STRETCHES = 1024;

function levelAt({ values, isComplex }: Matrix, i: number): number {
  return isComplex ? Math.hypot(values[2 * i], values[2 * i + 1]) : values[i];
}

export function elementAt(matrix: Matrix, i: number): Element {
  const { values, width, isComplex } = matrix;
  const parts = isComplex ? { re: values[2 * i], im: values[2 * i + 1] } : { re: values[i] };
  return { row: Math.floor(i / width), column: i % width, ...parts, level: levelAt(matrix, i) };
}

/** The lowest and the highest finite element of a block; any element if none is finite. */
function extremesOf(matrix: Matrix, top: number, left: number, rows: number, columns: number) {
  const { height, width } = matrix;
  let [lowest, highest] = [top * width + left, top * width + left];
  let [least, most, notFinite] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY, 0];
  for (let row = top; row < Math.min(top + rows, height); row++) {
    for (let i = row * width + left; i < row * width + Math.min(left + columns, width); i++) {
      const level = levelAt(matrix, i);
      if (!Number.isFinite(level)) {
        notFinite++;
        continue;
      }
      if (level < least) [least, lowest] = [level, i];
      if (level > most) [most, highest] = [level, i];
    }
  }
  return { lowest: elementAt(matrix, lowest), highest: elementAt(matrix, highest), notFinite };
}

/**
 * Divides a matrix into cells, each shown by its extremes, so that no peak is skipped. A vector keeps
 * both. A pixel has room for one: the larger magnitude, or the real value that is further from the mean.
 */
export function previewOf(matrix: Matrix) {
  const { height, width, isComplex } = matrix;
  const isVector = Math.min(height, width) === 1;
  const steps = [height, width].map((side) =>
    Math.ceil(side / (isVector ? MOST_STRETCHES : MOST_SIDE)),
  );
  const cells: ReturnType<typeof extremesOf>[] = [];
  for (let top = 0; top < height; top += steps[0])
    for (let left = 0; left < width; left += steps[1])
      cells.push(extremesOf(matrix, top, left, steps[0], steps[1]));

  const levels = cells
    .flatMap(({ lowest, highest }) => [lowest.level, highest.level])
    .filter(Number.isFinite);
  const mean = isComplex ? 0 : levels.reduce((sum, level) => sum + level / levels.length, 0);
  const elements = cells.flatMap(({ lowest, highest }) => {
    if (!isVector) return highest.level - mean >= mean - lowest.level ? highest : lowest;
    const gap = highest.row + highest.column - lowest.row - lowest.column;
    if (gap === 0) return lowest;
    return gap > 0 ? [lowest, highest] : [highest, lowest];
  });
  return {
    height,
    width,
    isComplex,
    isVector,
    steps,
    elements,
    ...extremesOf(matrix, 0, 0, height, width),
  };
}

export type Preview = ReturnType<typeof previewOf>;
