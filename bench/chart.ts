import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';

export interface Bar {
  label: string;
  peer: string;
  ratio: number;
}

/** An SVG of the ratios, with a background of its own so that it reads on any page. */
export function chartOf(bars: Bar[], host: string): string {
  const { document } = parseHTML('<html></html>');
  const ratio = { x: 'ratio', y: 'label' };
  const svg = Plot.plot({
    document,
    width: 820,
    height: 18 * bars.length + 60,
    marginLeft: 230,
    marginRight: 130,
    marginBottom: 40,
    x: {
      type: 'log',
      grid: true,
      ticks: [1, 2, 3, 5, 10, 20],
      tickFormat: (times) => `${times}×`,
      label: `Times faster than the peer, on one thread, in ${host}`,
    },
    y: { label: null, tickSize: 0, domain: bars.map(({ label }) => label) },
    color: { range: ['#7a45d1', '#12917e'] },
    marks: [
      Plot.barX(bars, { x1: 1, x2: 'ratio', y: 'label', fill: 'peer' }),
      Plot.text(bars, {
        ...ratio,
        text: (bar) => `${bar.ratio.toFixed(1)}× ${bar.peer}`,
        dx: 5,
        textAnchor: 'start',
      }),
      Plot.ruleX([1]),
    ],
  });
  svg.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  svg.setAttribute('style', 'background: white; color: #1d1b26; font-size: 12px');
  return `${svg.outerHTML}\n`;
}
