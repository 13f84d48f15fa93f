import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';

export type Environment = NodeJS.ProcessEnv;

/** Progress goes to stderr, because `npm pack` prints its result on stdout. */
export function announce(step: string): void {
  console.error(`==> ${step}`);
}

export function stop(message: string): never {
  console.error(message);
  process.exit(1);
}

/** Runs a program with its output shown, and ends the script if it fails. */
export function run(program: string, args: string[], env: Environment = process.env): void {
  const { status, error } = spawnSync(program, args, { env, stdio: ['ignore', 2, 2] });
  if (status !== 0) stop(`${path.basename(program)} failed${error ? `: ${error.message}` : ''}`);
}

/** What a program prints, or nothing if it is missing or fails. */
export function outputOf(program: string, args: string[], env = process.env): string | undefined {
  const { status, stdout } = spawnSync(program, args, { env, encoding: 'utf8' });
  return status === 0 ? stdout : undefined;
}

export function findOnPath(...programs: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  return programs
    .flatMap((name) => folders.map((folder) => path.join(folder, name)))
    .find(existsSync);
}

export function packageProgram(name: string): string {
  return path.resolve('node_modules/.bin', name);
}

/** The time of a file's last change, in milliseconds, or 0 if there is no such file. */
export function changedAt(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

export function filesUnder(folders: string[], pattern: RegExp): string[] {
  return folders
    .flatMap((folder) =>
      readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((file) =>
        path.join(folder, file),
      ),
    )
    .filter((file) => pattern.test(file))
    .sort();
}
