// The audio processor's load meter, on a simulated clock that counts whole milliseconds.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LoadMeter } from '../../dist/esm/stream/load_meter.js';

const READ_MS = 0.0005;

/** What the meter reads for callbacks `periodMs` apart, each of `blocks` blocks. */
function measuredLoad(context, { load, periodMs, blocks, phase }) {
  let now = 0;
  const { now: realNow } = Date;
  context.after(() => Object.assign(Date, { now: realNow }));
  Date.now = () => {
    now += READ_MS;
    return Math.floor(now);
  };
  const meter = new LoadMeter();
  let reading;
  meter.measure(1, (value) => {
    reading = value;
  });
  for (let callback = 1; reading === undefined; callback++) {
    assert(now < 100 + callback * periodMs + phase, 'measuring made a callback late');
    now = 100 + callback * periodMs + phase;
    for (let block = 0; block < blocks; block++) {
      meter.time(periodMs / blocks / 1000, () => {
        now += (load * periodMs) / blocks;
      });
    }
  }
  Date.now = realNow;
  return reading;
}

test('it reads the true load within a tenth, whatever the phase of the callbacks against the clock', (context) => {
  for (const [periodMs, blocks] of [
    [10, 4],
    [8, 3],
    [4, 1],
  ]) {
    for (const load of [0.02, 0.1, 0.3]) {
      for (const phase of [0.05, 0.5, 0.9]) {
        const reading = measuredLoad(context, { load, periodMs, blocks, phase });
        const label = `${reading} for ${load}, every ${periodMs} ms at ${phase}`;
        assert(Math.abs(reading - load) < 0.1 * load, label);
      }
    }
  }
});
