import * as Plot from '@observablehq/plot';
import { drawChart } from '../ui/chart.js';
import type { View } from '../ui/view.js';
import type { filterSound } from '../work/sound.js';

/** The browser resamples what it decodes to one rate. */
const FILE_RATE = 44100;
const EXAMPLE_RATE = 16000;

/** Six seconds of plucked notes, a wavering whistle and hiss. */
function exampleSound(): Float32Array {
  const notes = [262, 330, 392, 523, 440, 349, 392, 262];
  return Float32Array.from({ length: 6 * EXAMPLE_RATE }, (_, i) => {
    const time = i / EXAMPLE_RATE;
    const age = time % 0.75;
    let sample = 0.02 * (Math.random() - 0.5);
    for (let overtone = 1; overtone <= 8; overtone++) {
      const loudness = (0.3 / overtone) * Math.min(age * 100, 1) * Math.exp(-age * (3 + overtone));
      sample += loudness * Math.sin(2 * Math.PI * overtone * notes[Math.floor(time / 0.75)] * age);
    }
    return (
      sample +
      0.04 * Math.sin(2 * Math.PI * (4200 * time + 220 * time ** 2) + 260 * Math.sin(7 * time))
    );
  });
}

function draw(view: View, result: ReturnType<typeof filterSound>): void {
  const { decibels, envelope, columnSeconds, sampleRate } = result;
  const duration = decibels.width * columnSeconds;
  const x = { label: 'Time (s)', domain: [0, duration] };
  drawChart(view.find('.waveform'), () => ({
    height: 150,
    x,
    y: { label: 'Amplitude', ticks: 3, nice: true },
    marks: [
      Plot.areaY(envelope, {
        x: (_, i) => i * columnSeconds,
        y1: '0',
        y2: '1',
        fill: 'var(--accent)',
      }),
    ],
  }));
  drawChart(view.find('.spectrogram'), (width) => ({
    height: Math.max(260, width * 0.42),
    x,
    y: { label: 'Frequency (kHz)' },
    color: { scheme: 'magma', domain: [-90, -10], clamp: true, legend: true, label: 'Level (dB)' },
    marks: [
      Plot.raster(decibels.values, {
        width: decibels.width,
        height: decibels.height,
        x1: 0,
        x2: duration,
        y1: 0,
        y2: sampleRate / 2000,
      }),
    ],
  }));
}

export function startSound(view: View): void {
  const [low, high, gate] = ['#low', '#high', '#gate'].map((id) => view.find<HTMLInputElement>(id));
  const title = view.find('h2');

  async function update(): Promise<void> {
    const filter = {
      lowHz: low.valueAsNumber,
      highHz: high.valueAsNumber,
      gateDb: gate.valueAsNumber,
    };
    const result = await view.work.filterSound(filter, view.progress);
    view.find('.facts').textContent =
      `${result.seconds.toFixed(1)} s at ${result.sampleRate} Hz, strongest near ${result.strongestHz.toFixed(0)} Hz`;
    view.find<HTMLAudioElement>('audio').src = view.offerDownload(
      result.wav,
      title.textContent,
      '-filtered.wav',
    );
    draw(view, result);
  }

  async function open(name: string, channels: Float32Array[], rate: number): Promise<void> {
    await view.work.openSound(channels, rate);
    title.textContent = name;
    low.max = high.max = `${rate / 2}`;
    low.value = low.min;
    high.value = high.max;
    view.showSliderValues();
    await update();
  }

  for (const slider of [low, high, gate])
    slider.addEventListener('input', () => view.run('filter', update));
  view.onFile('audio', async (file) => {
    const audio = await new OfflineAudioContext(1, 1, FILE_RATE).decodeAudioData(
      await file.arrayBuffer(),
    );
    const channels = Array.from({ length: audio.numberOfChannels }, (_, i) =>
      audio.getChannelData(i),
    );
    await open(file.name, channels, audio.sampleRate);
  });
  view.run('open', () => open('Plucked notes and a whistle', [exampleSound()], EXAMPLE_RATE));
}
