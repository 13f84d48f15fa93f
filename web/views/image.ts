import * as Plot from '@observablehq/plot';
import { drawChart, levelColours } from '../ui/chart.js';
import type { View } from '../ui/view.js';
import type { Progress } from '../work/progress.js';

/** For a view that has been left while its picture was opening. */
const USUAL_SIDE = 400;

const sizeText = ({ width, height }: { width: number; height: number }) => `${width} × ${height}`;

export function startImage(view: View): void {
  const keep = view.menu('keep');
  const cutoff = view.slider('cutoff', { min: 0.001, max: 0.5, logAbove: 0.001 }, 0.06);
  const canvas = view.find<HTMLCanvasElement>('canvas');
  let [name, size] = ['', ''];

  async function open(file: File, progress: Progress): Promise<void> {
    size = sizeText(await view.work.openImage(file, progress));
    name = file.name;
  }

  view.draw = async () => {
    // The canvas gets no more pixels than it has on the screen, since a browser shrinks with aliasing.
    const side = Math.floor((canvas.clientWidth || USUAL_SIDE) * devicePixelRatio);
    const filter = { keep: keep.value, cutoff: cutoff.value };
    const { pixels, levels, edges } = await view.work.filterImage(filter, side);
    const shown = sizeText(pixels);
    view.say('h2', name);
    view.say('.facts', `${size} pixels${shown === size ? '' : `, shown at ${shown}`}`);
    Object.assign(canvas, { width: pixels.width, height: pixels.height });
    canvas.getContext('2d')?.putImageData(pixels, 0, 0);

    const { values, width, height } = levels;
    drawChart(view.find('.spectrum'), (room) => ({
      height: room - 20,
      x: { label: 'Across (cycles/px)', ticks: 5 },
      y: { label: 'Down (cycles/px)', ticks: 5, reverse: true },
      color: levelColours([-100, -30]),
      marks: [Plot.raster(values, { width, height, ...edges })],
    }));
  };
  view.onFile('a picture', open);
  view.open(async (progress) => open(await view.work.exampleImage(), progress));
}
