// usage: npm run bench [-- pattern] [--relaxed | --chromium] [--threads] [--chart] [--interchange | --scaling]
// docs/performance.md explains the options.
import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import * as tf from '@tensorflow/tfjs-core';
import { buildPackage, importOnnx, importPackage } from '../scripts/lib/build.js';
import { announce, outputOf, stop } from '../scripts/lib/shell.js';
import { relaxedSimdNode } from '../scripts/lib/toolchain.js';
import { chartOf } from './chart.js';
import { chromiumHost, type Host, nodeHost } from './hosts.js';
import { benchInterchange } from './interchange.js';
import { chosenWorkloads, type Request } from './measure.js';
import { benchOnnx } from './onnx/compare.js';
import { benchScaling } from './scaling.js';
import { summaryOf } from './summary.js';

const ROUNDS = 5;
const CHART = 'docs/images/speed.svg';
const PEER_NAMES = {
  argand: 'one thread',
  uncompiled: 'uncompiled',
  respelled: 'the plainer spelling',
  official: 'official wasm',
  cpu: 'cpu backend',
  pffft: 'PFFFT',
  lapack: 'LAPACK',
  loops: 'JavaScript loops',
};

const flag = { type: 'boolean' } as const;
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    relaxed: flag,
    chromium: flag,
    threads: flag,
    chart: flag,
    interchange: flag,
    scaling: flag,
  },
});
const only = positionals[0] ?? '';
const workloads = chosenWorkloads(only);
const isChosen = (name: string) => new RegExp(only, 'i').test(name);
const node = () => (options.relaxed ? relaxedSimdNode() : process.execPath);

/** The sides take turns, so that a slow moment of the machine does not fall on one of them. */
async function bestTimes(host: Host): Promise<{ ours: number; theirs: number }[]> {
  const best = workloads.map(() => ({
    ours: Number.POSITIVE_INFINITY,
    theirs: Number.POSITIVE_INFINITY,
  }));
  const peers = options.threads ? ['argand' as const] : new Set(workloads.map(({ peer }) => peer));
  const subject: Request = { side: 'argand', threads: options.threads ? 2 : 1, only };
  for (let round = 1; round <= ROUNDS; round++) {
    announce(`Round ${round} of ${ROUNDS}`);
    for (const request of [subject, ...[...peers].map((side) => ({ side, threads: 1, only }))]) {
      const key = request === subject ? 'ours' : 'theirs';
      for (const [i, time] of (await host.measure(request)).entries())
        best[i][key] = Math.min(best[i][key], time ?? best[i][key]);
    }
  }
  return best;
}

async function compareWithPeers(): Promise<void> {
  const host = options.chromium ? await chromiumHost() : nodeHost(node());
  const times = await bestTimes(host).finally(() => host.close());
  const rows = workloads.map(({ group, name, peer, flops }, i) => ({
    group,
    label: name,
    peer: PEER_NAMES[options.threads ? 'argand' : peer],
    ratio: times[i].theirs / times[i].ours,
    time: `${Number(times[i].ours.toPrecision(3))} ms`,
    rate: flops ? `${(flops / times[i].ours / 1e6).toFixed(0)} GFLOP/s` : '',
  }));

  console.log(`${host.name} on ${cpus()[0].model}`);
  for (const group of new Set(rows.map((row) => row.group))) {
    const members = rows.filter((row) => row.group === group);
    console.log(
      `\n${group}, beside ${members[0].peer}: ${summaryOf(members.map(({ ratio }) => ratio))}`,
    );
    for (const { label, ratio, time, rate } of members) {
      console.log(
        `  ${label.padEnd(36)}${ratio.toFixed(2).padStart(9)}×${time.padStart(12)}${rate.padStart(13)}`,
      );
    }
  }
  if (!options.chart) return;
  // The other groups are not like for like, or would dwarf these.
  writeFileSync(
    CHART,
    chartOf(
      rows.filter(
        ({ group }) =>
          /FFT$|Dense|Memory-bound|Whole models/.test(group) && !group.startsWith('Beyond'),
      ),
      host.name,
    ),
  );
  announce(`Wrote ${CHART}`);
}

function measureAlone(): void {
  const report = (name: string) =>
    outputOf(node(), ['--import', 'tsx', 'bench/in_node_alone.ts', name]) ?? stop(`${name} failed`);
  if (isChosen('Real time')) console.log(`\n${report('Real time').trimEnd()}`);
  if (isChosen('Initialisation')) {
    const times = Float64Array.from({ length: 9 }, () => Number(report('Initialisation'))).sort();
    console.log(`\nInitialisation: ${times[4]} ms of CPU time (the median of 9 processes)`);
  }
}

await buildPackage();
if (options.scaling) {
  await benchScaling({ tf, ag: await importPackage(), onnx: await importOnnx() }, isChosen);
} else if (options.interchange) {
  const ag = await importPackage();
  await tf.setBackend('wasm');
  await benchInterchange(tf, ag);
} else {
  if (workloads.length > 0) await compareWithPeers();
  if (!options.chromium) benchOnnx(node(), options.threads ? 2 : 1, isChosen);
  if (!options.chromium && !options.threads) measureAlone();
}
