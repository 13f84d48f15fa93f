// The script of the audio thread: an instance of the module and a stream in it, without tfjs.
import { createModule } from '../builds/glue.js';
import { LoadMeter } from './load_meter.js';
import { type Command, type News, PROCESSOR_NAME, type Request } from './messages.js';
import { ReportBatch } from './report_batch.js';
import { runnerInNewInstance, type StreamRunner } from './runner.js';

declare const sampleRate: number;
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}
declare function registerProcessor(name: string, processor: typeof AudioWorkletProcessor): void;

/** The warm-up is short, because other nodes may be playing and the page has run the code already. */
const WARM_UP_MS = 2;

const NO_ROWS: Float32Array[] = [];

class StreamProcessor extends AudioWorkletProcessor {
  private runner: StreamRunner | undefined;
  private blockLength = 0;
  private hasOutput = false;
  private isEnded = false;
  private readonly batch = new ReportBatch((reports) => this.post(reports));
  private meter = new LoadMeter();

  constructor() {
    super();
    this.port.onmessage = ({ data }: MessageEvent<Request>) =>
      void this.obey(data.id, data.command).catch((error) => this.fail(error));
    this.port.onmessageerror = () => this.fail('this browser cannot post WebAssembly to it');
  }

  /** The browser hands over outputs that are silent already. */
  process(inputs: Float32Array[][], outputs: Float32Array[][]): boolean {
    const rows = this.hasOutput ? outputs[0] : NO_ROWS;
    try {
      if (this.meter.isMeasuring) this.processMeasured(inputs[0], rows);
      else this.processBlock(inputs[0], rows);
    } catch (error) {
      this.fail(error);
    }
    return !this.isEnded;
  }

  private processBlock(inputs: Float32Array[], outputs: Float32Array[]): void {
    try {
      this.runner?.process(inputs, outputs, this.blockLength);
    } finally {
      this.batch.send();
    }
  }

  private processMeasured(inputs: Float32Array[], outputs: Float32Array[]): void {
    this.meter.time(this.blockLength / sampleRate, () => this.processBlock(inputs, outputs));
  }

  private async obey(id: number, command: Command): Promise<void> {
    switch (command.kind) {
      case 'open': {
        const { compiled, plan, blockLength } = command;
        const runner = await runnerInNewInstance({ compiled, createModule }, plan, blockLength);
        runner.warmUp(WARM_UP_MS, blockLength);
        runner.reset();
        runner.onReport = (bytes, frame) => this.batch.add(bytes, frame);
        this.blockLength = blockLength;
        this.hasOutput = plan.outputChannels > 0;
        this.runner = runner;
        break;
      }
      case 'getState':
        if (this.runner) this.post({ id, answer: this.runner.getState(command.index) });
        return;
      case 'setState':
        this.runner?.setState(command.index, command.data);
        break;
      case 'reset':
        this.runner?.reset();
        break;
      case 'measureLoad':
        this.meter.measure(command.seconds, (answer) => this.post({ id, answer }));
        return;
      case 'dispose':
        this.end();
    }
    this.post({ id, answer: this.runner?.latency ?? 0 });
  }

  private fail(cause: unknown): void {
    this.post({ failure: cause instanceof Error ? cause.message : String(cause) });
    this.end();
  }

  /** Nothing else refers to the instance, so this lets go of its heap. */
  private end(): void {
    this.runner = undefined;
    this.meter = new LoadMeter();
    this.isEnded = true;
    this.port.onmessage = this.port.onmessageerror = null;
  }

  private post(news: News): void {
    this.port.postMessage(news);
  }
}

registerProcessor(PROCESSOR_NAME, StreamProcessor);
