import * as Plot from '@observablehq/plot';
import { drawChart } from '../ui/chart.js';
import type { View } from '../ui/view.js';
import type { openTensor } from '../work/tensor.js';

type Preview = NonNullable<Awaited<ReturnType<typeof openTensor>>['plot']>;

const PHASE_COLOURS: Plot.ScaleOptions = {
  type: 'cyclical',
  scheme: 'sinebow',
  domain: [-Math.PI, Math.PI],
  legend: true,
  label: 'Phase (rad)',
};

function vectorChart({ values: { values }, phases, steps }: Preview): Plot.PlotOptions {
  const x = (_: unknown, i: number) => i * Math.max(...steps);
  return {
    x: { label: 'Index' },
    y: { label: phases ? 'Magnitude' : 'Value', grid: true },
    color: phases && PHASE_COLOURS,
    marginLeft: 56,
    marks: [
      Plot.lineY(values, { x, stroke: phases ? 'var(--line)' : 'var(--accent)' }),
      Plot.dotY(values, {
        x,
        r: values.length > 200 ? 1.5 : 3,
        fill: phases?.values ?? 'var(--accent)',
      }),
    ],
  };
}

function matrixChart({
  values: { values, width, height },
  phases,
  steps,
}: Preview): Plot.PlotOptions {
  const extent = {
    width,
    height,
    x1: 0,
    x2: width * steps[1],
    y1: 0,
    y2: height * steps[0],
    imageRendering: 'pixelated',
  };
  // A few poles would otherwise leave everything else faint.
  const sorted = values.filter(Number.isFinite).sort();
  const strong = sorted[Math.floor(sorted.length * 0.9)] || sorted.at(-1) || 1;
  return {
    x: { label: 'Column' },
    y: { label: 'Row', reverse: true },
    color: phases ? PHASE_COLOURS : { scheme: 'viridis', legend: true, label: 'Value' },
    opacity: phases && { domain: [0, strong], clamp: true, legend: true, label: 'Magnitude' },
    marks: [
      Plot.raster(
        values,
        phases ? { ...extent, fill: phases.values, fillOpacity: values } : extent,
      ),
    ],
  };
}

export function startTensor(view: View): void {
  async function open(file: File): Promise<void> {
    const { dtype, shape, plot, texts, saved, savedAsNpy } = await view.work.openTensor(file);
    view.find('h2').textContent = file.name;
    const note = shape.length > 2 && plot ? ', first matrix shown' : '';
    const sample = texts.length > 0 ? `, starting ${JSON.stringify(texts)}` : '';
    view.find('.facts').textContent = `${dtype} [${shape.join(', ')}]${note}${sample}`;
    view.offerDownload(saved, file.name, savedAsNpy ? '.npy' : '.pb');
    view.find('a[download]').textContent = `Save as ${savedAsNpy ? '.npy' : 'TensorProto'}`;
    drawChart(view.find('.values'), (width) => {
      if (!plot) return { height: 0 };
      if (Math.min(plot.values.width, plot.values.height) === 1)
        return { height: 360, ...vectorChart(plot) };
      const side = Math.min(width, 540);
      return { width: side, height: side, ...matrixChart(plot) };
    });
  }

  view.onFile('a tensor', open);
  view.run('open', async () => open(await view.work.exampleTensor()));
}
