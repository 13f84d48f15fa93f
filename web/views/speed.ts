import * as Plot from '@observablehq/plot';
import { drawChart } from '../ui/chart.js';
import type { View } from '../ui/view.js';

const milliseconds = (time: number) => `${Number(time.toPrecision(3))} ms`;

export function startSpeed(view: View): void {
  view.find('h2').textContent = 'Times faster than the cpu backend';

  async function race(): Promise<void> {
    const { rows, build, threads } = await view.work.race(view.progress);
    view.find('.facts').textContent =
      `Build: ${build}, on ${threads} thread${threads > 1 ? 's' : ''}`;

    const table = view.find<HTMLTableSectionElement>('tbody');
    table.replaceChildren();
    for (const { name, wasmMs, cpuMs } of rows) {
      const row = table.insertRow();
      for (const text of [name, milliseconds(wasmMs), milliseconds(cpuMs)])
        row.insertCell().textContent = text;
    }

    const bars = rows.map(({ name, wasmMs, cpuMs }) => ({ name, ratio: cpuMs / wasmMs }));
    drawChart(view.find('.bars'), () => ({
      height: 250,
      marginLeft: 115,
      marginRight: 64,
      x: { type: 'log', label: 'Times faster (log scale)', grid: true, ticks: 4, tickFormat: '~s' },
      y: { label: null, tickSize: 0, domain: rows.map(({ name }) => name) },
      marks: [
        Plot.barX(bars, { x1: 1, x2: 'ratio', y: 'name', fill: 'var(--accent)', rx: 3, inset: 2 }),
        Plot.text(bars, {
          x: 'ratio',
          y: 'name',
          text: ({ ratio }) => `${ratio.toFixed(0)}×`,
          dx: 4,
          textAnchor: 'start',
        }),
      ],
    }));
  }

  view.find('button').addEventListener('click', () => view.run('race', race));
  view.run('race', race);
}
