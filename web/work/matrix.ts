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
function extremesOf(matrix: Matrix, top: number, left: number, bottom: number, right: number) {
  const { width } = matrix;
  let [lowest, highest] = [top * width + left, top * width + left];
  let [least, most, notFinite] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY, 0];
  for (let row = top; row < bottom; row++) {
    for (let i = row * width + left; i < row * width + right; i++) {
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

/** Cells of nearly equal size, row by row. A smaller last one could be too thin to see. */
function cellsOf(matrix: Matrix, mostSide: number) {
  const { height, width } = matrix;
  const [rows, columns] = [Math.min(height, mostSide), Math.min(width, mostSide)];
  const top = (row: number) => Math.round((row * height) / rows);
  const left = (column: number) => Math.round((column * width) / columns);
  const cells: ReturnType<typeof extremesOf>[] = [];
  for (let row = 0; row < rows; row++)
    for (let column = 0; column < columns; column++)
      cells.push(extremesOf(matrix, top(row), left(column), top(row + 1), left(column + 1)));
  return { rows, columns, cells };
}

/** Both extremes of each stretch, in their order. */
function pointsOf(vector: Matrix) {
  const { rows, columns, cells } = cellsOf(vector, MOST_STRETCHES);
  const elements = cells.flatMap(({ lowest, highest }) => {
    const gap = highest.row + highest.column - lowest.row - lowest.column;
    if (gap === 0) return lowest;
    return gap > 0 ? [lowest, highest] : [highest, lowest];
  });
  return { rows, columns, elements };
}

/** A pixel has room for one extreme: the larger magnitude, or the real value further from the mean. */
function pixelsOf(matrix: Matrix, mostSide: number) {
  const { rows, columns, cells } = cellsOf(matrix, mostSide);
  const levels = cells
    .flatMap(({ lowest, highest }) => [lowest.level, highest.level])
    .filter(Number.isFinite);
  const mean = matrix.isComplex ? 0 : levels.reduce((sum, level) => sum + level / levels.length, 0);
  const elements = cells.map(({ lowest, highest }) =>
    highest.level - mean >= mean - lowest.level ? highest : lowest,
  );
  return { rows, columns, elements };
}

/** Divides a matrix into `rows` by `columns` cells, each shown by its extremes, so no peak is skipped. */
export function previewOf(matrix: Matrix) {
  const { height, width, isComplex } = matrix;
  const isVector = Math.min(height, width) === 1;
  return {
    height,
    width,
    isComplex,
    isVector,
    ...(isVector ? pointsOf(matrix) : pixelsOf(matrix, MOST_SIDE)),
    ...extremesOf(matrix, 0, 0, height, width),
  };
}

/** Joins a preview's pixels for a small plot, since a browser would shrink it by dropping some. */
export function shrunk(preview: Preview, mostSide: number): Preview {
  const { rows: height, columns: width, elements, isComplex } = preview;
  if (Math.max(height, width) <= mostSide) return preview;
  const values = elements.flatMap(({ re, im }) => (im === undefined ? re : [re, im]));
  const pixels = pixelsOf({ height, width, values, isComplex }, mostSide);
  const chosen = pixels.elements.map(({ row, column }) => elements[row * width + column]);
  return { ...preview, ...pixels, elements: chosen };
}

export type Preview = ReturnType<typeof previewOf>;
