const GREYS = Array.from({ length: 256 }, (_, grey) => grey);
/** Greys that are about this near are hard to tell apart. */
const NEAR = 32;

/** The grey that hides the least of a picture's artwork, or nothing if the picture is opaque. */
export function backdropFor({ data }: ImageData): number | undefined {
  const amounts = new Float64Array(GREYS.length);
  let isOpaque = true;
  for (let i = 0; i < data.length; i += 4) {
    amounts[Math.round((data[i] + data[i + 1] + data[i + 2]) / 3)] += data[i + 3];
    if (data[i + 3] < 255) isOpaque = false;
  }
  if (isOpaque) return undefined;
  const hidden = GREYS.map((backdrop) =>
    amounts.reduce(
      (sum, amount, grey) => sum + amount * Math.exp(-(((grey - backdrop) / NEAR) ** 2)),
      0,
    ),
  );
  return hidden.lastIndexOf(Math.min(...hidden));
}
