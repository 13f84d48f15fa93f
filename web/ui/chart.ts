import * as Plot from '@observablehq/plot';

type Describe = (width: number) => Plot.PlotOptions;

const charts = new Map<Element, { describe: Describe; width: number }>();

const resizes = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const chart = charts.get(target);
    if (chart && target.clientWidth !== chart.width)
      requestAnimationFrame(() => drawChart(target, chart.describe));
  }
});

/** Draws a chart as wide as its container, and again whenever that changes. */
export function drawChart(container: Element, describe: Describe): void {
  const width = container.clientWidth;
  charts.set(container, { describe, width });
  resizes.observe(container);
  if (width > 0)
    container.replaceChildren(
      Plot.plot({ width, marginTop: 26, marginBottom: 36, ...describe(width) }),
    );
}
