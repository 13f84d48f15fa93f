// The script of the audio thread: an instance of the module and a stream in it, without tfjs.
import { createModule } from '../builds/glue.js';
import { LoadMeter } from './load_meter.js';
import { type Command, PROCESSOR_NAME, type Report, type Request } from './messages.js';
import { runnerInNewInstance, type StreamRunner } from './runner.js';

declare const sampleRate: number;
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}
declare function registerProcessor(name: string, processor: typeof AudioWorkletProcessor): void;

/** The warm-up is short, because other nodes may be playing and the page has run the code already. */
const WARM_UP_MS = 2;

class StreamProcessor extends AudioWorkletProcessor {
  private runner: StreamRunner | undefined;
  private isEnded = false;
  private meter = new LoadMeter();

  constructor() {
    super();
    this.port.onmessage = ({ data }: MessageEvent<Request>) =>
      void this.obey(data.id, data.command).catch((error) => this.fail(error));
    this.port.onmessageerror = () => this.fail('this browser cannot post WebAssembly to it');
  }

  /** The browser hands over outputs that are silent already. */
  process(inputs: Float32Array[][], outputs: Float32Array[][]): boolean {
    try {
      if (this.meter.isMeasuring) this.processMeasured(inputs[0], outputs[0]);
      else this.runner?.process(inputs[0], outputs[0]);
    } catch (error) {
      this.fail(error);
    }
    return !this.isEnded;
  }

  private processMeasured(inputs: Float32Array[], outputs: Float32Array[]): void {
    this.meter.time(outputs[0].length / sampleRate, () => this.runner?.process(inputs, outputs));
  }

  private async obey(id: number, command: Command): Promise<void> {
    switch (command.kind) {
      case 'open': {
        const { compiled, plan, blockLength } = command;
        this.runner = await runnerInNewInstance({ compiled, createModule }, plan, blockLength);
        this.runner.warmUp(WARM_UP_MS, blockLength);
        break;
      }
      case 'setState':
        this.runner?.setState(command.index, command.data);
        break;
      case 'reset':
        this.runner?.reset();
        break;
      case 'measureLoad':
        this.meter.measure(command.seconds, (value) => this.report({ id, value }));
        return;
      case 'dispose':
        return this.end();
    }
    this.report({ id, value: this.runner?.latency ?? 0 });
  }

  private fail(cause: unknown): void {
    this.report({ failure: cause instanceof Error ? cause.message : String(cause) });
    this.end();
  }

  /** Nothing else refers to the instance, so this lets go of its heap. */
  private end(): void {
    this.runner = undefined;
    this.meter = new LoadMeter();
    this.isEnded = true;
    this.port.onmessage = this.port.onmessageerror = null;
  }

  private report(report: Report): void {
    this.port.postMessage(report);
  }
}

registerProcessor(PROCESSOR_NAME, StreamProcessor);
