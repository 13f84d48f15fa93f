/** The median is the typical ratio, since a few rows on which a peer is very slow would lift a mean. */
export function summaryOf(ratios: number[]): string {
  const sorted = Float64Array.from(ratios).sort();
  const middle = (sorted.length - 1) / 2;
  const median = (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
  return `typically ${median.toFixed(2)}×, at worst ${sorted[0].toFixed(2)}×`;
}
