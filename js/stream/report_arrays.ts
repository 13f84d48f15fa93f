// The arrays that `onReport` gets. They serve every frame, so a report leaves no garbage.
import { arrayTypeOf, bytesPerElement } from '../dtypes.js';
import type { ReportValues } from './options.js';
import type { Reported } from './runner.js';

export class ReportArrays {
  private readonly bytes: Uint8Array[];
  private readonly values: ReportValues;

  constructor(report: Reported[]) {
    this.bytes = report.map(({ dtype, size }) => new Uint8Array(size * bytesPerElement(dtype)));
    this.values = Object.fromEntries(
      report.map(({ name, dtype }, k) => [name, new (arrayTypeOf(dtype))(this.bytes[k].buffer)]),
    );
  }

  /** From the bytes of each tensor. */
  read(bytes: readonly Uint8Array[]): ReportValues {
    for (let k = 0; k < bytes.length; k++) this.bytes[k].set(bytes[k]);
    return this.values;
  }

  /** The same, where each tensor has the bytes of several frames in a row. */
  readOneOf(batch: readonly Uint8Array[], position: number): ReportValues {
    return this.read(
      this.bytes.map(({ length }, k) =>
        batch[k].subarray(position * length, (position + 1) * length),
      ),
    );
  }
}
