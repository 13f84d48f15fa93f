import * as Plot from '@observablehq/plot';
import { drawChart } from '../ui/chart.js';
import type { View } from '../ui/view.js';

/** Larger pictures are shrunk, to keep up with the slider. */
const LONGEST_SIDE = 768;

function paint(width: number, height: number): OffscreenCanvasRenderingContext2D {
  const context = new OffscreenCanvas(width, height).getContext(
    '2d',
  ) as OffscreenCanvasRenderingContext2D;
  context.fillStyle = 'white';
  context.fillRect(0, 0, width, height);
  return context;
}

/** A wheel of phase colours, whose spokes get finer towards the middle. */
function examplePicture(): ImageBitmap {
  const context = paint(512, 512);
  context.fillStyle = '#17142b';
  context.fillRect(0, 0, 512, 512);
  for (let spoke = 0; spoke < 36; spoke++) {
    context.fillStyle = `oklch(0.78 0.16 ${spoke * 10})`;
    context.beginPath();
    context.moveTo(256, 256);
    context.arc(256, 256, 228, (spoke * Math.PI) / 18, ((spoke + 0.55) * Math.PI) / 18);
    context.fill();
  }
  return context.canvas.transferToImageBitmap();
}

function pixelsOf(picture: ImageBitmap): ImageData {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(picture.width, picture.height));
  const [width, height] = [picture.width, picture.height].map((side) => Math.ceil(side * scale));
  const context = paint(width, height);
  context.drawImage(picture, 0, 0, width, height);
  return context.getImageData(0, 0, width, height);
}

export function startImage(view: View): void {
  const keep = view.find<HTMLSelectElement>('#keep');
  const cutoff = view.find<HTMLInputElement>('#cutoff');
  const canvas = view.find<HTMLCanvasElement>('canvas');

  async function update(): Promise<void> {
    const pixels = await view.work.filterImage(keep.value, cutoff.valueAsNumber);
    canvas.width = pixels.width;
    canvas.height = pixels.height;
    canvas.getContext('2d')?.putImageData(pixels, 0, 0);
  }

  async function open(name: string, picture: ImageBitmap): Promise<void> {
    const pixels = pixelsOf(picture);
    const { values, ...size } = await view.work.openImage(pixels);
    view.find('h2').textContent = name;
    view.find('.facts').textContent = `${pixels.width} × ${pixels.height} pixels`;
    drawChart(view.find('.spectrum'), (width) => ({
      height: width - 20,
      x: { label: 'Across (cycles/px)', ticks: 5 },
      y: { label: 'Down (cycles/px)', ticks: 5, reverse: true },
      color: {
        scheme: 'magma',
        domain: [-100, -30],
        clamp: true,
        legend: true,
        label: 'Spectrum (dB)',
      },
      marks: [Plot.raster(values, { ...size, x1: -0.5, x2: 0.5, y1: -0.5, y2: 0.5 })],
    }));
    await update();
  }

  for (const control of [keep, cutoff])
    control.addEventListener('input', () => view.run('filter', update));
  view.onFile('a picture', async (file) => open(file.name, await createImageBitmap(file)));
  view.run('open', () => open('Colour wheel', examplePicture()));
}
