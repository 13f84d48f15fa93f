import * as Plot from '@observablehq/plot';
import { tickText } from '../ui/chart.js';
import type { Element, Preview } from '../work/matrix.js';

type Describe = (element: Element) => string;

const PHASE_COLOURS: Plot.ScaleOptions = {
  type: 'cyclical',
  scheme: 'sinebow',
  domain: [-Math.PI, Math.PI],
  legend: true,
  label: 'Phase (rad)',
};

const levelOf = ({ level }: Element) => (Number.isFinite(level) ? level : undefined);
const phaseOf = ({ re, im = 0 }: Element) => Math.atan2(im, re);

/** A note on the element under the pointer. Its text is made only then. */
function tipOptions(elements: Element[], describe: Describe): Plot.TipOptions {
  return {
    channels: { element: { value: (_, i) => i, label: '' } },
    format: { x: false, y: false, element: (i: number) => describe(elements[i]) },
    lineWidth: 40,
  };
}

function vectorChart({ elements, isComplex }: Preview, describe: Describe): Plot.PlotOptions {
  const place = { x: ({ row, column }: Element) => row + column, y: levelOf };
  return {
    height: 360,
    x: { label: 'Index', tickFormat: (index) => (Number.isInteger(index) ? `${index}` : '') },
    y: { label: isComplex ? 'Magnitude' : 'Value', grid: true, tickFormat: tickText },
    color: isComplex ? PHASE_COLOURS : undefined,
    marks: [
      Plot.line(elements, {
        ...place,
        stroke: isComplex ? 'var(--quiet)' : 'var(--accent)',
        strokeWidth: 1,
      }),
      Plot.dot(elements, {
        ...place,
        r: elements.length > 200 ? 1.5 : 3,
        fill: isComplex ? phaseOf : 'var(--accent)',
      }),
      Plot.tip(elements, Plot.pointer({ ...place, ...tipOptions(elements, describe) })),
    ],
  };
}

function matrixChart(preview: Preview, describe: Describe, side: number): Plot.PlotOptions {
  const { elements, steps, isComplex, lowest, highest } = preview;
  const [height, width] = [preview.height, preview.width].map((count, axis) =>
    Math.ceil(count / steps[axis]),
  );
  // An element's pixel is centred on its index.
  const edges = { x1: -0.5, x2: width * steps[1] - 0.5, y1: -0.5, y2: height * steps[0] - 0.5 };
  const axis = (label: string, count: number) => ({
    label,
    domain: [-0.5, count - 0.5],
    ticks: Math.min(count, 6),
    tickFormat: 'd',
  });
  const legend = { legend: true, ticks: 2, tickFormat: tickText };
  // Without the scale's name, Plot takes numbers below 1 for opacities.
  const paint = isComplex
    ? {
        fill: phaseOf,
        fillOpacity: {
          value: (element: Element) => levelOf(element) ?? 0,
          scale: 'opacity' as const,
        },
      }
    : { fill: { value: levelOf, scale: 'color' as const } };
  return {
    width: side,
    height: side,
    x: axis('Column', preview.width),
    y: { ...axis('Row', preview.height), reverse: true },
    color: isComplex
      ? PHASE_COLOURS
      : {
          ...legend,
          type: 'linear',
          scheme: 'viridis',
          domain: [lowest.level, highest.level],
          label: 'Value',
        },
    opacity: isComplex
      ? { ...legend, type: 'sqrt', domain: [0, highest.level || 1], label: 'Magnitude' }
      : undefined,
    marks: [
      Plot.raster(elements, {
        width,
        height,
        ...edges,
        ...paint,
        imageRendering: 'pixelated',
        clip: true,
      }),
      Plot.tip(
        elements,
        Plot.pointer({ x: 'column', y: 'row', ...tipOptions(elements, describe) }),
      ),
    ],
  };
}

export function tensorChart(preview: Preview, describe: Describe, room: number): Plot.PlotOptions {
  return preview.isVector
    ? vectorChart(preview, describe)
    : matrixChart(preview, describe, Math.min(room, 540));
}
