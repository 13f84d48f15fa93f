import * as Plot from '@observablehq/plot';
import { drawChart } from '../ui/chart.js';
import { fillTable } from '../ui/table.js';
import type { View } from '../ui/view.js';

const milliseconds = (time: number) => `${Number(time.toPrecision(3))} ms`;

export function startSpeed(view: View): void {
  view.say('h2', 'Times faster than the cpu backend');
  view.draw = async (progress) => {
    const { rows, build, threads } = await view.work.race(progress);
    view.say('.facts', `Build: ${build}, on ${threads} thread${threads > 1 ? 's' : ''}`);
    fillTable(view.find('table'), [
      ['Workload', 'cpu', 'Argand', 'Compiled'],
      ...rows.map(({ name, cpu, uncompiled, compiled }) => [
        name,
        ...[cpu, uncompiled, compiled].map(milliseconds),
      ]),
    ]);

    const bars = rows.flatMap(({ name, cpu, uncompiled, compiled }) => [
      { name, side: 'Argand', ratio: cpu / uncompiled },
      { name, side: 'Compiled', ratio: cpu / compiled },
    ]);
    const place = { fy: 'name', y: 'side' };
    drawChart(view.find('.bars'), () => ({
      height: 340,
      marginLeft: 115,
      marginRight: 64,
      x: { type: 'log', label: 'Times faster (log scale)', grid: true, ticks: 4, tickFormat: '~s' },
      y: { axis: null },
      fy: { label: null, axis: 'left', domain: rows.map(({ name }) => name) },
      color: { legend: true, range: ['var(--quiet)', 'var(--accent)'] },
      marks: [
        Plot.barX(bars, { ...place, x1: 1, x2: 'ratio', fill: 'side', rx: 3 }),
        Plot.text(bars, {
          ...place,
          x: ({ ratio }) => Math.max(ratio, 1),
          text: ({ ratio }) => `${Number(ratio.toPrecision(2))}×`,
          dx: 4,
          textAnchor: 'start',
        }),
      ],
    }));
  };
  view.find('button').addEventListener('click', () => view.update());
  view.update();
}
