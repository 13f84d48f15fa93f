import * as Plot from '@observablehq/plot';
import { drawChart, SOUND_COLOURS, tickText } from '../ui/chart.js';
import { download, setSound } from '../ui/controls.js';
import type { View } from '../ui/view.js';
import type { Progress } from '../work/progress.js';
import type { filterSound } from '../work/sound.js';
import type { FrequencyScale } from '../work/spectrogram.js';

type Result = Awaited<ReturnType<typeof filterSound>>;

const GATE_OFF_DB = -100;

const melOf = (hz: number) => 2595 * Math.log10(1 + hz / 700);

/** The axis of a spectrogram, and where on it the lowest and highest rows end. */
function frequencyAxis(scale: FrequencyScale, nyquistHz: number, rows: number) {
  const label = 'Frequency (kHz)';
  if (scale === 'linear') return { y: { label }, y1: 0, y2: nyquistHz / 1000 };
  // The bands' centres divide the range evenly, and none is at either end.
  const [top, gap] = [melOf(nyquistHz), melOf(nyquistHz) / (rows + 1)];
  const marks = [0.25, 0.5, 1, 2, 4, 8, 16, 32, 64].filter((kHz) => melOf(1000 * kHz) < top - gap);
  const y = {
    label: `${label}, on the mel scale`,
    ticks: marks.map((kHz) => melOf(1000 * kHz)),
    tickFormat: (_: number, i: number) => `${marks[i]}`,
  };
  return { y, y1: gap / 2, y2: top - gap / 2 };
}

function drawCharts(view: View, result: Result, scale: FrequencyScale): void {
  const { envelope, levels, length, sampleRate } = result;
  const x = { label: 'Time (s)', domain: [0, length / sampleRate], tickFormat: tickText };
  const colour = 'var(--accent)';
  drawChart(view.find('.waveform'), () => ({
    height: 150,
    x,
    y: { label: 'Amplitude', ticks: 3, nice: true, zero: true, tickFormat: tickText },
    marks: [
      // The stroke shows a short sound, whose columns are single samples.
      Plot.areaY(envelope, { x: 'seconds', y1: 'low', y2: 'high', fill: colour, stroke: colour }),
    ],
  }));
  const { values, width, height, seconds } = levels;
  const { y, y1, y2 } = frequencyAxis(scale, sampleRate / 2, height);
  drawChart(view.find('.spectrogram'), (room) => ({
    height: Math.max(260, room * 0.42),
    x,
    y,
    color: SOUND_COLOURS,
    marks: [Plot.raster(values, { width, height, x1: 0, x2: seconds, y1, y2, clip: true })],
  }));
}

function factsOf({ length, sampleRate, channelCount, strongestHz }: Result): string {
  const seconds = length / sampleRate;
  const duration =
    seconds < 1 ? `${Number((1000 * seconds).toPrecision(3))} ms` : `${seconds.toFixed(1)} s`;
  const channels = ['mono', 'stereo'][channelCount - 1] ?? `${channelCount} channels`;
  const content = strongestHz === undefined ? 'silent' : `strongest near ${strongestHz} Hz`;
  return `${duration} at ${sampleRate} Hz, ${channels}, ${content}`;
}

/** A new version of the same sound goes on from where the last one was. */
function replaceSound(player: HTMLAudioElement, wav: Blob): void {
  const { currentTime, paused } = player;
  setSound(player, wav);
  player.currentTime = currentTime;
  // A later version interrupts this call, which is no fault.
  if (!paused) player.play().catch(() => {});
}

export function startSound(view: View): void {
  const band = (nyquistHz: number) => ({ min: 0, max: nyquistHz, logAbove: 100 });
  const low = view.slider('low', band(8000), 0);
  const high = view.slider('high', band(8000), 8000);
  const gate = view.slider('gate', { min: GATE_OFF_DB, max: 0 }, GATE_OFF_DB);
  const scaleMenu = view.menu('scale');
  const player = view.find<HTMLAudioElement>('audio');
  let [name, wav] = ['', new Blob()];

  async function open(file: File, progress: Progress): Promise<void> {
    const nyquistHz = (await view.work.openSound(file, progress)) / 2;
    name = file.name;
    low.reset(band(nyquistHz), 0);
    high.reset(band(nyquistHz), nyquistHz);
    player.pause();
    player.currentTime = 0;
  }

  view.draw = async (progress) => {
    const [lowHz, highHz] = [low.value, high.value];
    if (lowHz > highHz)
      throw new Error(
        `Nothing lies from ${lowHz} Hz up to ${highHz} Hz. Lower the first, or raise the second.`,
      );
    const gateDb = gate.value > GATE_OFF_DB ? gate.value : undefined;
    const scale = scaleMenu.value as FrequencyScale;
    const result = await view.work.filterSound({ lowHz, highHz, gateDb }, scale, progress);
    wav = result.wav;
    view.say('h2', name);
    view.say('.facts', factsOf(result));
    replaceSound(player, wav);
    drawCharts(view, result, scale);
  };
  view.onLeave = () => player.pause();
  view.onSave(async () => download(wav, name, '-filtered.wav'));
  view.onFile('audio', open);
  view.open(async (progress) => open(await view.work.exampleSound(), progress));
}
