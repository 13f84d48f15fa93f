import { clearChart } from '../ui/chart.js';
import { setSound } from '../ui/controls.js';
import { drawSpeech, drawWaterfall } from '../ui/scrolling.js';
import type { View } from '../ui/view.js';
import type { Denoiser } from '../work/denoiser.js';
import type { Progress } from '../work/progress.js';
import { Microphone } from './microphone.js';

const LOAD_SECONDS = 10;

const MICROPHONE_BUTTON = {
  off: 'Use the microphone',
  asking: 'Stop waiting for the microphone',
  on: 'Stop the microphone',
};

/** Scrolls by the audio's own clock, so it stands still while the context is suspended. */
function showSpectrogram(view: View, denoiser: Denoiser): void {
  const {
    node: { context },
    columnSeconds,
  } = denoiser;
  const rows = denoiser.newestLevels(1)[0].length;
  const scroll = drawWaterfall(
    view.find('.spectrogram'),
    columnSeconds,
    context.sampleRate / 2,
    rows,
  );
  let drawn = 0;
  const drawNewColumns = () => {
    const elapsed = Math.floor(context.currentTime / columnSeconds) - drawn;
    if (elapsed > 0) scroll(elapsed, denoiser.newestLevels(elapsed));
    drawn += elapsed;
    requestAnimationFrame(drawNewColumns);
  };
  drawNewColumns();
}

async function showLoad(view: View, { node }: Denoiser): Promise<void> {
  let hasFailed = false;
  node.addEventListener('processorerror', (event) => {
    hasFailed = true;
    view.say('.error', `The denoiser has stopped: ${(event as ErrorEvent).message}`);
  });
  // The audio thread's clock counts milliseconds, so one second's figure would be mostly noise.
  const loads: number[] = [];
  for (;;) {
    loads.push(await node.measureLoad(1));
    if (hasFailed) return;
    if (loads.length > LOAD_SECONDS) loads.shift();
    const percent = (100 * loads.reduce((sum, load) => sum + load)) / loads.length;
    view.say(
      '.readings',
      `The denoiser took ${percent.toFixed(1)}% of the audio thread's last ${loads.length} s.`,
    );
  }
}

/** The sound goes on without the detector if that fails. */
function showSpeech(view: View, input: AudioNode): void {
  const fail = ({ message }: Error | ErrorEvent) => {
    clearChart(view.find('.speech'));
    view.say('.speech', `The speech detector is not running: ${message}`);
  };
  const start = async () => {
    const { REPORT_SECONDS, startSpeechDetector } = await import('../work/speech.js');
    const add = drawSpeech(view.find('.speech'), REPORT_SECONDS);
    const node = await startSpeechDetector(input.context as AudioContext, add);
    node.addEventListener('processorerror', (event) => fail(event as ErrorEvent));
    input.connect(node);
  };
  start().catch(fail);
}

function load(player: HTMLAudioElement, file: File): Promise<unknown> {
  setSound(player, file);
  return new Promise((resolve, reject) => {
    player.onloadedmetadata = resolve;
    player.onerror = () => reject(new Error('this browser cannot play it.'));
  });
}

export function startLive(view: View): void {
  const context = new AudioContext();
  const input = new GainNode(context);
  const player = view.find<HTMLAudioElement>('audio');
  context.createMediaElementSource(player).connect(input);
  const microphone = new Microphone(input, showSource);
  let [denoiser, file]: [Denoiser?, File?] = [];

  const apply = () => denoiser?.set(noise.value, reduction.value);
  const noise = view.slider('noise', { min: -100, max: 0 }, -55, apply);
  const reduction = view.slider('reduction', { min: 0, max: 60 }, 30, apply);

  async function connectDenoiser(): Promise<void> {
    const { startDenoiser } = await import('../work/denoiser.js');
    denoiser = await startDenoiser(context);
    apply();
    input.connect(denoiser.node).connect(context.destination);
    const delay = (1000 * denoiser.node.latency) / context.sampleRate;
    view.say(
      '.facts',
      `A Wiener filter on the audio thread, at ${context.sampleRate} Hz. It delays the sound by ${delay.toFixed(0)} ms.`,
    );
    showSpectrogram(view, denoiser);
    showLoad(view, denoiser);
    showSpeech(view, input);
  }

  /** The context runs only while there is something to hear. */
  function showSource(): void {
    if (!denoiser) return;
    const isListening = microphone.state === 'on';
    if (isListening) player.pause();
    view.say('h2', isListening ? 'The microphone' : (file?.name ?? ''));
    view.say('#microphone', MICROPHONE_BUTTON[microphone.state]);
    if (isListening || !player.paused) context.resume();
    else context.suspend();
  }

  async function loadAndWatch(next: File): Promise<void> {
    await load(player, next);
    player.onerror = () =>
      view.say('.error', `${next.name} stopped playing: this browser cannot decode all of it.`);
  }

  async function open(chosen: File, progress: Progress): Promise<void> {
    const next = new File([await view.work.playableSound(chosen, progress)], chosen.name);
    const wasHeard = microphone.state !== 'off' || !player.paused;
    try {
      await loadAndWatch(next);
    } catch (error) {
      if (file) await loadAndWatch(file);
      throw error;
    }
    file = next;
    microphone.stop();
    // If the browser wants a click first, the player shows its button.
    if (wasHeard) player.play().catch(() => {});
  }

  view.draw = async () => {
    if (!denoiser) await connectDenoiser();
    showSource();
  };
  player.addEventListener('play', () => microphone.stop());
  for (const type of ['pause', 'emptied']) player.addEventListener(type, showSource);
  // The browser's prompt may stay open for long, so the view's other work does not wait for it.
  view.find('#microphone').addEventListener('click', () => {
    if (microphone.state !== 'off') return microphone.stop();
    view.say('.error', '');
    microphone
      .start()
      .catch(({ message }) => view.say('.error', `The microphone could not be opened: ${message}`));
  });
  view.onLeave = () => {
    player.pause();
    microphone.stop();
  };
  view.onFile('audio', open);
  view.open(async (progress) => open(await view.work.exampleSound(), progress));
}
