import * as Plot from '@observablehq/plot';
import { setText } from './text.js';

const GAP = 10;

/**
 * A ring around the datum under the pointer, and a note on it. Plot's own tip may reach past the
 * edge of a narrow chart.
 */
export function tipMark<T>(
  data: T[],
  place: Plot.DotOptions,
  describe: (datum: T) => string,
): Plot.Markish {
  const note = Object.assign(document.createElement('div'), { className: 'tip', role: 'tooltip' });
  const render: Plot.RenderFunction = (index, scales, values, dimensions, context, next) => {
    note.remove();
    for (const i of index) {
      const { width, height } = dimensions;
      const [x, y] = [values.x?.[i], values.y?.[i]];
      const isAbove = y > height / 2;
      setText(note, describe(data[i]));
      // The note is as far along its own width as the datum is along the chart's, so it stays inside.
      Object.assign(note.style, {
        maxWidth: `${width}px`,
        left: `${x}px`,
        bottom: `${height - y + (isAbove ? GAP : -GAP)}px`,
        translate: `${(-100 * x) / width}% ${isAbove ? 0 : 100}%`,
      });
      context.ownerSVGElement.closest('.chart')?.append(note);
    }
    return next?.(index, scales, values, dimensions, context) ?? null;
  };
  return Plot.dot(data, Plot.pointer({ ...place, r: 5, stroke: 'var(--danger)', render }));
}
