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

const TICK_AND_GAP = 12;

/** Draws a chart as wide as its container, and again whenever that changes. */
export function drawChart(container: Element, describe: Describe): void {
  const width = container.clientWidth;
  charts.set(container, { describe, width });
  resizes.observe(container);
  if (width === 0) return;
  const options = { width, marginTop: 26, marginBottom: 36, marginLeft: 44, ...describe(width) };
  container.replaceChildren(Plot.plot(options));

  // Plot does not measure its labels, and would cut off their first characters.
  const labels = container.querySelector<SVGGElement>('[aria-label="y-axis tick label"]');
  const marginLeft = Math.ceil(labels?.getBBox().width ?? 0) + TICK_AND_GAP;
  if (marginLeft > options.marginLeft)
    container.replaceChildren(Plot.plot({ ...options, marginLeft }));
}

export function clearChart(container: Element): void {
  charts.delete(container);
  container.replaceChildren();
}
