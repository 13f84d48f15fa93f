import * as Plot from '@observablehq/plot';
import { transfer } from 'comlink';
import { drawChart, levelColours, tickText } from '../ui/chart.js';
import type { View } from '../ui/view.js';
import type { Progress } from '../work/progress.js';
import { decodePicture } from './image_file.js';

/** For a view that has been left while its picture was opening. */
const USUAL_SIDE = 400;

const sizeText = ({ width, height }: { width: number; height: number }) => `${width} × ${height}`;

/**
 * Every picture is fitted to one frame, so what a cut-off does there depends on its cycles along the
 * longer side. Half a cycle leaves one colour, 20 are a clear blur, and much over 128 would leave
 * no high frequencies that the frame can show.
 */
function cutoffsFor(side: number) {
  const perPixel = (cycles: number, most: number) =>
    Math.min(Number((cycles / side).toPrecision(2)), most);
  const min = perPixel(0.5, 0.01);
  return { scale: { min, max: perPixel(128, 0.5), logAbove: min }, usual: perPixel(20, 0.1) };
}

function backdropText(grey?: number): string {
  if (grey === undefined) return '';
  return `, with ${{ 0: 'black', 255: 'white' }[grey] ?? 'grey'} behind its transparent parts`;
}

export function startImage(view: View): void {
  const keep = view.menu('keep');
  const atFirst = cutoffsFor(USUAL_SIDE);
  const cutoff = view.slider('cutoff', atFirst.scale, atFirst.usual);
  const canvas = view.find<HTMLCanvasElement>('canvas');
  let [name, size, backdrop] = ['', '', ''];

  async function open(file: File, progress: Progress): Promise<void> {
    const bitmap = await decodePicture(file);
    const opened = await view.work.openImage(transfer(bitmap, [bitmap]), progress);
    [name, size, backdrop] = [file.name, sizeText(opened), backdropText(opened.backdrop)];
    const { scale, usual } = cutoffsFor(Math.max(opened.width, opened.height));
    cutoff.reset(scale, usual);
  }

  view.draw = async () => {
    // The canvas gets no more pixels than it has on the screen, since a browser shrinks with aliasing.
    const side = Math.floor((canvas.clientWidth || USUAL_SIDE) * devicePixelRatio);
    const filter = { keep: keep.value, cutoff: cutoff.value };
    const { pixels, levels, edges } = await view.work.filterImage(filter, side);
    const shown = sizeText(pixels);
    view.say('h2', name);
    view.say('.facts', `${size} pixels${shown === size ? '' : `, shown at ${shown}`}${backdrop}`);
    Object.assign(canvas, { width: pixels.width, height: pixels.height });
    canvas.getContext('2d')?.putImageData(pixels, 0, 0);

    const { values, width, height } = levels;
    drawChart(view.find('.spectrum'), (room) => ({
      height: room - 20,
      x: { label: 'Across (cycles/px)', ticks: room / 100, tickFormat: tickText },
      y: { label: 'Down (cycles/px)', ticks: 5, tickFormat: tickText, reverse: true },
      color: levelColours([-100, -30]),
      marks: [Plot.raster(values, { width, height, ...edges })],
    }));
  };
  view.onFile('a picture', open);
  view.open(async (progress) => open(await view.work.exampleImage(), progress));
}
