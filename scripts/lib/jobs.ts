// Runs programs side by side, one on each core.
import { spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';
import type { Environment } from './shell.js';

export interface Job {
  name: string;
  program: string;
  args: string[];
  env: Environment;
}

export interface Outcome {
  job: Job;
  passed: boolean;
  /** Standard output and standard error, as they came. */
  output: string;
  seconds: number;
}

function runJob(job: Job): Promise<Outcome> {
  const began = performance.now();
  const child = spawn(job.program, job.args, { env: job.env, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  const collect = (text: string) => {
    output += text;
  };
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', collect);
  child.on('error', (error) => collect(error.message));
  return new Promise((resolve) =>
    child.on('close', (status) =>
      resolve({ job, passed: status === 0, output, seconds: (performance.now() - began) / 1000 }),
    ),
  );
}

/** Starts the jobs in their order, and runs all of them even if some fail. */
export async function runJobs(jobs: Job[], onEnd?: (outcome: Outcome) => void): Promise<Outcome[]> {
  const waiting = [...jobs];
  const outcomes: Outcome[] = [];
  const work = async () => {
    for (let job = waiting.shift(); job !== undefined; job = waiting.shift()) {
      const outcome = await runJob(job);
      outcomes.push(outcome);
      onEnd?.(outcome);
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return outcomes;
}
