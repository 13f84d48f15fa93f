// Gathers the reports of one block on the audio thread, so that they cost one message.
import type { Reports } from './messages.js';

export class ReportBatch {
  /** Posting copies it, so it serves every block. */
  private readonly reports: Reports = { firstFrame: 0, frames: 0, bytes: [] };
  private capacity = 0;

  constructor(private readonly post: (reports: Reports) => void) {}

  add(bytes: readonly Uint8Array[], frame: number): void {
    const { reports } = this;
    if (reports.frames === 0) reports.firstFrame = frame;
    if (reports.frames === this.capacity) this.grow(bytes);
    for (let k = 0; k < bytes.length; k++)
      reports.bytes[k].set(bytes[k], reports.frames * bytes[k].length);
    reports.frames++;
  }

  send(): void {
    if (this.reports.frames > 0) this.post(this.reports);
    this.reports.frames = 0;
  }

  private grow(bytes: readonly Uint8Array[]): void {
    this.capacity = Math.max(2 * this.capacity, 1);
    this.reports.bytes = bytes.map(({ length }, k) => {
      const larger = new Uint8Array(this.capacity * length);
      larger.set(this.reports.bytes[k] ?? []);
      return larger;
    });
  }
}
