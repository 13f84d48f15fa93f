/** The browser's own denoiser would leave ours nothing to do. */
const RAW_SOUND = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };

function release(stream: MediaStream): void {
  for (const track of stream.getTracks()) track.stop();
}

/** The microphone as a source for `destination`. */
export class Microphone {
  private source?: MediaStreamAudioSourceNode;
  private request?: Promise<MediaStream>;

  constructor(
    private readonly destination: AudioNode,
    private readonly onChange: () => void,
  ) {}

  get state(): 'off' | 'asking' | 'on' {
    if (this.source) return 'on';
    return this.request ? 'asking' : 'off';
  }

  /** If `stop` comes while the browser asks the user, the answer is ignored. */
  async start(): Promise<void> {
    const request = navigator.mediaDevices.getUserMedia({ audio: RAW_SOUND });
    this.request = request;
    this.onChange();
    try {
      const mediaStream = await request;
      if (this.request !== request) return release(mediaStream);
      const context = this.destination.context as AudioContext;
      this.source = new MediaStreamAudioSourceNode(context, { mediaStream });
      this.source.connect(this.destination);
      mediaStream.getTracks()[0].onended = () => this.stop();
      this.onChange();
    } catch (error) {
      if (this.request !== request) return;
      this.stop();
      throw error;
    }
  }

  stop(): void {
    if (this.source) release(this.source.mediaStream);
    this.source?.disconnect();
    [this.source, this.request] = [undefined, undefined];
    this.onChange();
  }
}
