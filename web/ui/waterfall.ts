import * as Plot from '@observablehq/plot';
import { drawChart, SOUND_COLOURS } from './chart.js';

const COLUMNS = 512;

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

/** Draws a scrolling spectrogram. Returns the function that moves it on and adds columns of levels. */
export function drawWaterfall(
  container: Element,
  columnSeconds: number,
  nyquistHz: number,
  rows: number,
) {
  const canvas = Object.assign(document.createElement('canvas'), { width: COLUMNS, height: rows });
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  const scale = Plot.scale({ color: SOUND_COLOURS });
  const silence = scale.apply(-Number.MAX_VALUE);
  context.fillStyle = silence;
  context.fillRect(0, 0, COLUMNS, rows);
  drawChart(container, (room) => ({
    height: Math.max(260, room * 0.5),
    x: { label: 'Time before now (s)', domain: [COLUMNS * columnSeconds, 0] },
    y: { label: 'Frequency (kHz)', domain: [0, nyquistHz / 1000] },
    color: SOUND_COLOURS,
    marks: [framed(canvas)],
  }));

  return (elapsedColumns: number, newest: number[][]): void => {
    context.drawImage(canvas, -elapsedColumns, 0);
    context.fillStyle = silence;
    context.fillRect(COLUMNS - elapsedColumns, 0, elapsedColumns, rows);
    for (const [column, levels] of newest.entries()) {
      for (const [row, level] of levels.entries()) {
        context.fillStyle = scale.apply(level);
        context.fillRect(COLUMNS - newest.length + column, rows - 1 - row, 1, 1);
      }
    }
  };
}
