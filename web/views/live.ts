import { setSound } from '../ui/controls.js';
import type { View } from '../ui/view.js';
import { drawWaterfall } from '../ui/waterfall.js';
import type { Denoiser } from '../work/denoiser.js';

/** The browser's own denoiser would leave ours nothing to do. */
const RAW_SOUND = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };

const LOAD_SECONDS = 10;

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
  let [denoiser, microphone]: [Denoiser?, MediaStreamAudioSourceNode?] = [];
  let [file, wantsMicrophone]: [File?, boolean?] = [];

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
  }

  /** The context runs only while there is something to hear. */
  function showSource(): void {
    view.say('h2', microphone ? 'The microphone' : (file?.name ?? ''));
    view.say('#microphone', microphone ? 'Stop the microphone' : 'Use the microphone');
    if (microphone || !player.paused) context.resume();
    else context.suspend();
  }

  function stopMicrophone(): void {
    for (const track of microphone?.mediaStream.getTracks() ?? []) track.stop();
    microphone?.disconnect();
    [microphone, wantsMicrophone] = [undefined, false];
    if (denoiser) showSource();
  }

  async function startMicrophone(): Promise<void> {
    const stream = await navigator.mediaDevices
      .getUserMedia({ audio: RAW_SOUND })
      .catch((error: Error) => {
        wantsMicrophone = false;
        throw new Error(`The microphone could not be opened: ${error.message}`);
      });
    microphone = context.createMediaStreamSource(stream);
    microphone.connect(input);
    stream.getTracks()[0].onended = stopMicrophone;
    // The user may have moved on while the browser was asking.
    if (wantsMicrophone) player.pause();
    else stopMicrophone();
  }

  async function open(next: File): Promise<void> {
    try {
      await load(player, next);
      file = next;
    } catch (error) {
      if (file) await load(player, file);
      throw error;
    }
  }

  view.draw = async () => {
    if (!denoiser) await connectDenoiser();
    if (wantsMicrophone && !microphone) await startMicrophone();
    showSource();
  };
  player.addEventListener('play', stopMicrophone);
  for (const type of ['pause', 'emptied'])
    player.addEventListener(type, () => denoiser && showSource());
  view.find('#microphone').addEventListener('click', () => {
    if (microphone) return stopMicrophone();
    wantsMicrophone = true;
    view.update();
  });
  view.onLeave = () => {
    player.pause();
    stopMicrophone();
  };
  view.onFile('audio', open);
  view.open(async () => open(await view.work.exampleSound()));
}
