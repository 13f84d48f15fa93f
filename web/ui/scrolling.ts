// Charts of the last few seconds, which move to the left as new columns arrive.
import * as Plot from '@observablehq/plot';
import { drawChart, SOUND_COLOURS } from './chart.js';

const SECONDS = 6;
const SPEECH_ROWS = 100;

const LEVELS = Plot.scale({ color: SOUND_COLOURS });
const [SILENCE, BRIGHT] = [LEVELS.apply(-Number.MAX_VALUE), LEVELS.apply(-30)];

/** Shows the canvas in the frame of a plot, which would take too long to draw at every step. */
function framed(canvas: HTMLCanvasElement): Plot.RenderFunction {
  return (
    _index,
    _scales,
    _values,
    { width, height, marginLeft, marginRight, marginTop, marginBottom },
  ) => {
    const holder = document.createElementNS('http://www.w3.org/2000/svg', 'foreignObject');
    const box = {
      x: marginLeft,
      y: marginTop,
      width: width - marginLeft - marginRight,
      height: height - marginTop - marginBottom,
    };
    for (const [name, value] of Object.entries(box)) holder.setAttribute(name, `${value}`);
    holder.append(canvas);
    return holder;
  };
}

/** Returns the canvas's context, and the function that moves its picture on. */
function drawScrolling(
  container: Element,
  columnSeconds: number,
  height: number,
  describe: (room: number) => Plot.PlotOptions,
) {
  const width = Math.round(SECONDS / columnSeconds);
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  const advance = (columns: number) => {
    context.drawImage(canvas, -columns, 0);
    context.fillStyle = SILENCE;
    context.fillRect(width - columns, 0, columns, height);
  };
  advance(width);
  drawChart(container, (room) => ({
    x: { label: 'Time before now (s)', domain: [width * columnSeconds, 0], tickSpacing: 100 },
    marks: [framed(canvas)],
    ...describe(room),
  }));
  return { context, width, advance };
}

/** Draws a spectrogram. Returns the function that moves it on and adds columns of levels. */
export function drawWaterfall(
  container: Element,
  columnSeconds: number,
  nyquistHz: number,
  rows: number,
) {
  const { context, width, advance } = drawScrolling(container, columnSeconds, rows, (room) => ({
    height: Math.max(260, room * 0.42),
    y: { label: 'Frequency (kHz)', domain: [0, nyquistHz / 1000] },
    color: SOUND_COLOURS,
  }));
  return (elapsedColumns: number, newest: number[][]): void => {
    advance(elapsedColumns);
    for (const [column, levels] of newest.entries()) {
      for (const [row, level] of levels.entries()) {
        context.fillStyle = LEVELS.apply(level);
        context.fillRect(width - newest.length + column, rows - 1 - row, 1, 1);
      }
    }
  };
}

/** Draws the probability of speech. Returns the function that adds a column. */
export function drawSpeech(container: Element, columnSeconds: number) {
  const { context, width, advance } = drawScrolling(container, columnSeconds, SPEECH_ROWS, () => ({
    height: 130,
    y: { label: 'Probability of speech', domain: [0, 1], ticks: 2 },
  }));
  return (probability: number): void => {
    advance(1);
    context.fillStyle = BRIGHT;
    context.fillRect(width - 1, SPEECH_ROWS * (1 - probability), 1, SPEECH_ROWS);
  };
}
