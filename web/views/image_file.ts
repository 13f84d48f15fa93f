// Decodes a picture, or says why it cannot. Browsers draw SVG only on the page's thread.
import { type FileTypeResult, fileTypeFromBlob } from 'file-type';

const MOST_PIXELS = 2 ** 26;
/** Browsers have no wider canvas. */
const MOST_SIDE = 16384;
/** A drawing has no pixels of its own, and may have no size. */
const DRAWING_SIDE = 1024;
const SVG = 'image/svg+xml';
/** The formats that every browser reads, so a failure is the file's. */
const USUAL_FORMATS = ['jpg', 'png', 'apng', 'gif', 'webp', 'avif', 'bmp', 'ico'];
const STRIP_ROWS = 256;

const damageOf = ({ ext }: FileTypeResult) =>
  new Error(`this ${ext.toUpperCase()} file is truncated or damaged.`);

function checkSize({ width, height }: { width: number; height: number }): void {
  if (width * height <= MOST_PIXELS && Math.max(width, height) <= MOST_SIDE) return;
  const limits = `${MOST_PIXELS} pixels, and ${MOST_SIDE} on a side`;
  throw new Error(`it has ${width} × ${height} pixels, and the limit is ${limits}.`);
}

/** In an image element, an SVG file runs no script and fetches nothing. */
function loadImage(file: Blob): Promise<HTMLImageElement | undefined> {
  return new Promise((resolve) => {
    const [reader, image] = [new FileReader(), new Image()];
    image.onload = () => resolve(image);
    image.onerror = reader.onerror = () => resolve(undefined);
    // With a blob's address, a drawing that holds HTML would make its canvas unreadable.
    reader.onload = () => image.setAttribute('src', reader.result as string);
    reader.readAsDataURL(file);
  });
}

function drawn(drawing: HTMLImageElement): ImageBitmap {
  const sides = [drawing.width || DRAWING_SIDE, drawing.height || DRAWING_SIDE];
  const [width, height] = sides.map((side) =>
    Math.ceil((side * DRAWING_SIDE) / Math.max(...sides)),
  );
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext('2d')?.drawImage(drawing, 0, 0, width, height);
  return canvas.transferToImageBitmap();
}

/** What `createImageBitmap` refuses is a drawing, or else an Error with the cause. */
async function decodeRefused(file: File, type?: FileTypeResult): Promise<ImageBitmap> {
  if (!type || type.ext === 'xml') {
    const drawing = await loadImage(new Blob([file], { type: SVG }));
    if (drawing) return drawn(drawing);
    if (file.type === SVG) throw new Error('it is not valid SVG. It may be truncated or damaged.');
    throw new Error('it is not a picture in any format that this browser can decode.');
  }
  const format = type.ext.toUpperCase();
  if (!type.mime.startsWith('image/')) throw new Error(`its format is ${format}, not a picture's.`);
  if (!USUAL_FORMATS.includes(type.ext))
    throw new Error(`this browser does not support the ${format} format. Save it as PNG or JPEG.`);
  // An image element knows the size of a picture that is too large to decode.
  const header = await loadImage(file);
  if (header) checkSize(header);
  throw damageOf(type);
}

function haveSamePixels(first: ImageBitmap, second: ImageBitmap): boolean {
  const canvas = new OffscreenCanvas(first.width, STRIP_ROWS);
  const context = canvas.getContext('2d', {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  for (let top = 0; top < first.height; top += STRIP_ROWS) {
    const [a, b] = [first, second].map((bitmap) => {
      context.clearRect(0, 0, first.width, STRIP_ROWS);
      context.drawImage(bitmap, 0, -top);
      return new Int32Array(context.getImageData(0, 0, first.width, STRIP_ROWS).data.buffer);
    });
    for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  }
  return true;
}

/** Firefox shows the first part of a truncated picture as if it were all. */
async function isWhole(file: File, { ext }: FileTypeResult, bitmap: ImageBitmap): Promise<boolean> {
  if (ext === 'png' || ext === 'apng')
    return new TextDecoder('latin1').decode(await file.arrayBuffer()).includes('IEND');
  if (!['jpg', 'gif', 'bmp'].includes(ext)) return true;
  // A decoder ignores what follows a whole picture, but takes it for the rest of a truncated one.
  // Zeros would end a GIF.
  const padded = new Blob([file, new Uint8Array(file.size + 2 ** 16).fill(1)]);
  const again = await createImageBitmap(padded).catch(() => undefined);
  const isSame = again !== undefined && haveSamePixels(bitmap, again);
  again?.close();
  return isSame;
}

export async function decodePicture(file: File): Promise<ImageBitmap> {
  const type = await fileTypeFromBlob(file);
  const bitmap = await createImageBitmap(file).catch(() => decodeRefused(file, type));
  checkSize(bitmap);
  if (type && !(await isWhole(file, type, bitmap))) throw damageOf(type);
  return bitmap;
}
