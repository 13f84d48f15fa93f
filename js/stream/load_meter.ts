// Measures the share of the audio thread's time that a node takes.
//
// The only clock there counts whole milliseconds, so work that takes a fifth of one should be seen
// to take one in every fifth callback. But callbacks keep in step with the clock, and may never cross
// a tick. So each is first delayed by another fraction of a millisecond.

/** Multiples of this fill the range from 0 to 1 most evenly. */
const GOLDEN_FRACTION = (Math.sqrt(5) - 1) / 2;

/** A block after so long a pause begins a callback, and there is time to spare for a delay. */
const LEAST_PAUSE_MS = 2;

/** Timing the clock takes up to 2 ms, so it is done only after a pause of this length. */
const PAUSE_FOR_CALIBRATION_MS = 5;
const CALIBRATIONS = 8;

/** Reads the clock until it ticks, and returns how often that was. */
function readsUntilTick(most = Number.POSITIVE_INFINITY): number {
  const start = Date.now();
  let reads = 1;
  while (reads < most && Date.now() === start) reads++;
  return reads;
}

interface Measurement {
  secondsWanted: number;
  seconds: number;
  busyMs: number;
  report(load: number): void;
}

export class LoadMeter {
  private measurements: Measurement[] = [];
  /** Several counts of how often the clock can be read in a millisecond, in ascending order. */
  private readonly readsPerMs: number[] = [];
  private fraction = 0;
  private lastEnd = 0;

  get isMeasuring(): boolean {
    return this.measurements.length > 0;
  }

  measure(secondsWanted: number, report: (load: number) => void): void {
    this.measurements.push({ secondsWanted, seconds: 0, busyMs: 0, report });
  }

  /** Runs the work for a block of so many seconds of audio. */
  time(seconds: number, work: () => void): void {
    const pause = Date.now() - this.lastEnd;
    if (pause >= LEAST_PAUSE_MS) this.delay(pause);
    const start = Date.now();
    work();
    this.lastEnd = Date.now();
    this.measurements = this.measurements.filter((measurement) => {
      measurement.busyMs += this.lastEnd - start;
      measurement.seconds += seconds;
      if (measurement.seconds < measurement.secondsWanted) return true;
      measurement.report(measurement.busyMs / (1000 * measurement.seconds));
      return false;
    });
  }

  private delay(pause: number): void {
    const { readsPerMs } = this;
    if (readsPerMs.length < (pause >= PAUSE_FOR_CALIBRATION_MS ? CALIBRATIONS : 1)) {
      readsUntilTick();
      readsPerMs.push(readsUntilTick());
      readsPerMs.sort((a, b) => a - b);
    }
    this.fraction = (this.fraction + GOLDEN_FRACTION) % 1;
    let left = this.fraction * readsPerMs[readsPerMs.length >> 1];
    while (left > 0) left -= readsUntilTick(left);
  }
}
