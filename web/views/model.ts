import * as Plot from '@observablehq/plot';
import type { ValueInfo } from 'tfjs-backend-argand/onnx';
import { clearChart, drawChart, tickText } from '../ui/chart.js';
import { fillTable } from '../ui/table.js';
import type { View } from '../ui/view.js';
import type { Choices } from '../work/made_up_inputs.js';
import type { StepGroup } from '../work/model_times.js';
import { showFields } from './model_fields.js';

const KINDS_SHOWN = 8;
const NO_CHOICES: Choices = { shapes: new Map(), lengths: new Map(), values: new Map() };

const milliseconds = (time: number) => `${Number(time.toPrecision(3))} ms`;
const shapeText = (shape: ValueInfo['shape']) =>
  shape ? `[${shape.map((length) => length ?? '?').join(', ')}]` : 'any';

const rowsOf = (kind: string, values: ValueInfo[], shapes: number[][] = []) =>
  values.map(({ name, dtype, shape }, at) => [
    name,
    kind,
    dtype ?? 'any',
    shapeText(shape),
    shapes[at] ? shapeText(shapes[at]) : '',
  ]);

/** Each name stands above its bar, since a fused step's name may be wider than a phone's margin. */
function drawSteps(container: Element, steps: StepGroup[]): void {
  const bars = steps.slice(0, KINDS_SHOWN);
  const label = ({ count, kind, share }: StepGroup) =>
    `${(100 * share).toFixed(0)}%: ${count} × ${kind}`;
  drawChart(container, (room) => ({
    height: 36 * bars.length + 50,
    marginTop: 10,
    marginLeft: 10,
    x: { label: 'Time of the slowest kinds of step (ms)', ticks: 4, tickFormat: tickText },
    y: { axis: null, domain: bars.map(({ kind }) => kind), padding: 0 },
    marks: [
      Plot.barX(bars, { x: 'ms', y: 'kind', insetTop: 20, insetBottom: 4, fill: 'var(--accent)' }),
      Plot.text(bars, {
        y: 'kind',
        text: label,
        frameAnchor: 'left',
        dy: -8,
        lineWidth: room / 14,
        textOverflow: 'ellipsis',
      }),
    ],
  }));
}

const isModel = ({ name }: File) => /\.onnx$/i.test(name);

export function startModel(view: View): void {
  const runButton = view.find<HTMLButtonElement>('.run');
  let opened: { name: string; inputs: ValueInfo[]; outputs: ValueInfo[] } | undefined;
  let readChoices: (() => Choices) | undefined;
  /** A model that did not load, and the data so far. More of its data may follow. */
  let waiting: File[] = [];

  async function open(files: File[]): Promise<void> {
    const chosen = files.some(isModel) ? files : [...waiting, ...files];
    const file = chosen.find(isModel) ?? files[0];
    if (chosen.filter(isModel).length > 1) throw new Error('Open one model at a time.');
    waiting = isModel(file) ? chosen : [];
    const data = chosen.filter((each) => each !== file);
    const ports = await view.reading(file, 'a model', view.work.openModel(file, data));
    [opened, readChoices, waiting] = [{ name: file.name, ...ports }, undefined, []];
    runButton.disabled = false;
  }

  view.draw = async () => {
    if (!opened) return;
    const { name, inputs, outputs } = opened;
    const choices = readChoices?.() ?? NO_CHOICES;
    const showPorts = (inputShapes?: number[][], outputShapes?: number[][]) =>
      fillTable(view.find('table'), [
        ['Name', 'Kind', 'Dtype', 'Shape', 'In this run'],
        ...rowsOf('input', inputs, inputShapes),
        ...rowsOf('output', outputs, outputShapes),
      ]);
    view.say('h2', name);
    view.say('.facts', '');
    clearChart(view.find('.steps'));
    if (!readChoices) view.find('.fields').replaceChildren();
    showPorts();

    const run = await view.work.runModel(choices);
    readChoices ??= showFields(view.find('.fields'), inputs, run.inputs);
    const inputShapes = run.inputs.map(({ shape }) => shape);
    showPorts(inputShapes, run.failure === undefined ? run.outputShapes : []);
    if (run.failure !== undefined)
      throw new Error(`The model fails on these lengths and values: ${run.failure}`);
    const threads = `${run.threads} thread${run.threads > 1 ? 's' : ''}`;
    view.say(
      '.facts',
      `${milliseconds(run.ms)} a run on ${threads}, after a first run of ${milliseconds(run.firstRunMs)}`,
    );
    if (run.steps.length > 0) drawSteps(view.find('.steps'), run.steps);
  };
  view.find('form').addEventListener('submit', () => view.update());
  view.onFiles(open);
  view.open(async () => {
    view.say('h2', 'No model is open');
    view.say(
      '.facts',
      'Open an .onnx file to see what it takes, what it gives and how fast it runs.',
    );
  });
}
