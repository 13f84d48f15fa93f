import * as Plot from '@observablehq/plot';

type Describe = (width: number) => Plot.PlotOptions;

const charts = new Map<Element, { describe: Describe; width: number }>();

const resizes = new ResizeObserver((entries) => {
  for (const { target } of entries) requestAnimationFrame(() => redrawIfResized(target));
});

function redrawIfResized(container: Element): void {
  const chart = charts.get(container);
  if (chart && container.clientWidth !== chart.width) drawChart(container, chart.describe);
}

/** Plot's own format has a fixed count of decimals, which hides tiny values and pads round ones. */
export function tickText(value: number): string {
  const rounded = Number(value.toPrecision(15));
  const exponential = rounded.toExponential();
  return exponential.length + 2 < `${rounded}`.length ? exponential : `${rounded}`;
}

export function levelColours(domain: number[]): Plot.ScaleOptions {
  return {
    type: 'linear',
    scheme: 'magma',
    domain,
    clamp: true,
    legend: true,
    label: 'Level (dB)',
  };
}

/** A sine at full scale is at 0 dB. */
export const SOUND_COLOURS = levelColours([-90, -10]);

const GAP = 3;

/** How much more margin the labels of a chart's ticks need on one side. */
function overhangOf(container: Element, side: 'left' | 'right'): number {
  const groups = container.querySelectorAll<SVGGElement>('[aria-label$="-axis tick label"]');
  const overhangs = [...groups].map((labels) => {
    const [edge, limit] = [labels, labels.ownerSVGElement as Element].map(
      (element) => element.getBoundingClientRect()[side],
    );
    if (labels.childElementCount === 0) return 0;
    return Math.ceil(side === 'left' ? limit - edge : edge - limit) + GAP;
  });
  return Math.max(0, ...overhangs);
}

/** Draws a chart as wide as its container, and again whenever that changes. */
export function drawChart(container: Element, describe: Describe): void {
  const width = container.clientWidth;
  charts.set(container, { describe, width });
  resizes.observe(container);
  if (width === 0) return;
  const margins = { marginTop: 26, marginRight: 20, marginBottom: 36, marginLeft: 44 };
  const options = { width, ...margins, ...describe(width) };
  container.replaceChildren(Plot.plot(options));

  // Plot does not measure its labels, and would cut off the first or last characters of long ones.
  const marginLeft = options.marginLeft + overhangOf(container, 'left');
  const marginRight = options.marginRight + overhangOf(container, 'right');
  if (marginLeft > options.marginLeft || marginRight > options.marginRight)
    container.replaceChildren(Plot.plot({ ...options, marginLeft, marginRight }));
}

export function clearChart(container: Element): void {
  charts.delete(container);
  container.replaceChildren();
}
