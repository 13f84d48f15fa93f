import { clearChart, drawChart } from '../ui/chart.js';
import { download } from '../ui/controls.js';
import { fillTable } from '../ui/table.js';
import { setText } from '../ui/text.js';
import type { View } from '../ui/view.js';
import type { openTensor } from '../work/tensor.js';
import { tensorChart } from './tensor_chart.js';
import { elementText, summaryOf, valueText } from './tensor_text.js';

type Opened = Awaited<ReturnType<typeof openTensor>> & { fileName: string };
type Described = Opened['arrays'][number];

function factsOf({ dtype, storedDtype, shape }: Described): string {
  const note = dtype === storedDtype ? '' : `, read exactly as ${dtype} and saved as that`;
  return `${storedDtype} [${shape.join(', ')}]${note}`;
}

function listItemOf(text: string): HTMLElement {
  const item = document.createElement('li');
  setText(item, text);
  return item;
}

export function startTensor(view: View): void {
  const arrayMenu = view.menu('array');
  let opened: Opened;
  let boxes: HTMLInputElement[] = [];
  const chosen = () => opened.arrays[arrayMenu.selectedIndex];
  const savesAsNpy = () => opened.format !== 'npy';

  function makeIndexBoxes(): void {
    const { shape } = chosen();
    boxes = shape.map((side, axis) => {
      const box = {
        type: 'number',
        min: 0,
        max: side - 1,
        value: 0,
        ariaLabel: `Index on axis ${axis}`,
      };
      const input = Object.assign(document.createElement('input'), box);
      input.onchange = () => view.update();
      input.style.minWidth = `${`${side}`.length + 5}ch`;
      return input;
    });
    view.find('.index').replaceChildren(...boxes);
    view.find('fieldset').hidden = shape.length === 0 || shape.includes(0);
  }

  /** Also puts into each box the nearest index that there is. */
  function readIndex(): number[] {
    return boxes.map((box) => {
      box.valueAsNumber = Math.max(
        Math.min(Math.round(box.valueAsNumber) || 0, Number(box.max)),
        0,
      );
      return box.valueAsNumber;
    });
  }

  async function open(file: File): Promise<void> {
    opened = { ...(await view.work.openTensor(file)), fileName: file.name };
    arrayMenu.replaceChildren(...opened.arrays.map(({ name }) => new Option(name)));
    (arrayMenu.parentElement as HTMLElement).hidden = opened.format !== 'npz';
    view.find('.left-out').replaceChildren(...opened.leftOut.map(listItemOf));
    makeIndexBoxes();
  }

  async function drawValues(array: number, { dtype }: Described, index: number[]): Promise<void> {
    const [top, left] = [0, 0, ...index].slice(-2);
    const rows = await view.work.valuesFrom(array, index);
    fillTable(view.find('table'), [
      ['', ...rows[0].map((_, column) => `${left + column}`)],
      ...rows.map((values, row) => [
        index.length > 1 ? `${top + row}` : '',
        ...values.map((value) => valueText(value, dtype)),
      ]),
    ]);
  }

  async function drawPlot(array: number, { dtype }: Described, index: number[]): Promise<void> {
    const preview = await view.work.previewTensor(array, index);
    setText(view.find('.readings'), summaryOf(preview, dtype, index));
    drawChart(view.find('.values'), (room) =>
      tensorChart(preview, (element) => elementText(element, dtype, index), room),
    );
  }

  view.draw = async () => {
    const [array, described, index] = [arrayMenu.selectedIndex, chosen(), readIndex()];
    view.say('h2', opened.fileName);
    view.say('.facts', factsOf(described));
    view.say('.save', `Save as ${savesAsNpy() ? '.npy' : 'TensorProto'}`);
    const isEmpty = described.shape.includes(0);
    if (isEmpty) fillTable(view.find('table'), []);
    else await drawValues(array, described, index);
    if (!isEmpty && described.dtype !== 'string') return drawPlot(array, described, index);
    view.say('.readings', '');
    clearChart(view.find('.values'));
  };
  // Before the menu's own listener, which draws.
  arrayMenu.addEventListener('input', makeIndexBoxes);
  view.onSave(async () => {
    const { name } = chosen();
    const ending = `${name && `-${name}`}${savesAsNpy() ? '.npy' : '.pb'}`;
    download(
      await view.work.encodeTensor(arrayMenu.selectedIndex, savesAsNpy()),
      opened.fileName,
      ending,
    );
  });
  view.onFile('a tensor', open);
  view.open(async () => open(await view.work.exampleTensor()));
}
