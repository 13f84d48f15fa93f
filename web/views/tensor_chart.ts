import * as Plot from '@observablehq/plot';
import { tickText } from '../ui/chart.js';
import { tipMark } from '../ui/tip.js';
import { type Element, type Preview, shrunk } from '../work/matrix.js';
import { type LevelScale, legendScale, levelScale } from './tensor_scale.js';

type Describe = (element: Element) => string;

const PHASE_COLOURS: Plot.ScaleOptions = {
  type: 'cyclical',
  scheme: 'sinebow',
  domain: [-Math.PI, Math.PI],
  legend: true,
  label: 'Phase (rad)',
  ticks: [-Math.PI, 0, Math.PI],
  tickFormat: (phase) => ['-π', '0', 'π'][Math.sign(phase) + 1],
};

/** The ticks of an axis can tell values apart that agree in this many digits. */
const AXIS_DIGITS = 12;
/** The most that the labels of a matrix's axes take of its side. */
const AXES_ROOM = 110;

const placeOn =
  ({ place }: Pick<LevelScale, 'place'>) =>
  ({ level }: Element) =>
    Number.isFinite(level) ? place(level) : undefined;
const phaseOf = ({ re, im = 0 }: Element) => Math.atan2(im, re);

function rangeOf({ lowest, highest }: Preview): number[] {
  return Number.isFinite(highest.level) ? [lowest.level, highest.level] : [0, 0];
}

/** Whole indices, and no more of them than have room for their digits. */
function indexAxis(label: string, count: number, room: number): Plot.ScaleOptions {
  const most = Math.min(Math.max((room - AXES_ROOM) / (8 * `${count}`.length + 12), 2), 8);
  const power = 10 ** Math.floor(Math.log10(Math.max(count / most, 1)));
  const step = power * ([1, 2, 5].find((factor) => factor * power * most >= count - 1) ?? 10);
  const ticks = Array.from({ length: Math.ceil(count / step) }, (_, i) => i * step);
  // An element's pixel is centred on its index.
  return { label, domain: [-0.5, count - 0.5], ticks, tickFormat: 'd' };
}

function vectorChart(preview: Preview, describe: Describe, room: number): Plot.PlotOptions {
  const { elements, isComplex, height, width } = preview;
  const scale = levelScale(isComplex ? 'Magnitude' : 'Value', rangeOf(preview), AXIS_DIGITS);
  const place = { x: ({ row, column }: Element) => row + column, y: placeOn(scale) };
  return {
    height: 360,
    x: indexAxis('Index', height * width, room),
    y: { label: scale.label, domain: scale.domain, grid: true, tickFormat: tickText },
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
      tipMark(elements, place, describe),
    ],
  };
}

function matrixChart(preview: Preview, describe: Describe, side: number): Plot.PlotOptions {
  const { height, width, isComplex } = preview;
  const mostPixels = Math.max(Math.floor((side - AXES_ROOM) * devicePixelRatio), 1);
  const { elements, rows, columns } = shrunk(preview, mostPixels);
  const [low, high] = rangeOf(preview);
  const scale = isComplex
    ? legendScale('Magnitude', [0, high], 'sqrt')
    : legendScale('Value', [low, high], 'linear');
  const levelOf = placeOn(scale);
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
    x: indexAxis('Column', width, side),
    y: { ...indexAxis('Row', height, side), reverse: true },
    color: isComplex ? PHASE_COLOURS : { ...scale.options, scheme: 'viridis' },
    opacity: isComplex ? scale.options : undefined,
    marks: [
      Plot.raster(elements, {
        width: columns,
        height: rows,
        x1: -0.5,
        x2: width - 0.5,
        y1: -0.5,
        y2: height - 0.5,
        ...paint,
        imageRendering: 'pixelated',
      }),
      tipMark(elements, { x: 'column', y: 'row' }, describe),
    ],
  };
}

export function tensorChart(preview: Preview, describe: Describe, room: number): Plot.PlotOptions {
  return preview.isVector
    ? vectorChart(preview, describe, room)
    : matrixChart(preview, describe, Math.min(room, 540));
}
