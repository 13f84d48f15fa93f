// The packages of tests/hosts, which are too large to install with every clone.
import { cpSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { announce, changedAt, run } from './shell.js';

const HOSTS = 'tests/hosts';

export function installHosts(): void {
  const installedAt = changedAt(`${HOSTS}/node_modules/.package-lock.json`);
  if (installedAt >= changedAt(`${HOSTS}/package-lock.json`)) return;
  announce('Installing other runtimes and bundlers, and the oldest tfjs');
  run('npm', ['ci', '--prefix', HOSTS, '--no-audit', '--no-fund']);
}

/** Copies the package and the Node tests to where they find the oldest tfjs. Returns the tests' folder. */
export function testsBesideOldestTfjs(): string {
  installHosts();
  const folder = 'build/oldest';
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(`${folder}/node_modules`, { recursive: true });
  for (const part of ['package.json', 'dist', 'tests/js'])
    cpSync(part, path.join(folder, part), { recursive: true });
  symlinkSync(
    path.resolve(HOSTS, 'node_modules/@tensorflow'),
    `${folder}/node_modules/@tensorflow`,
  );
  return `${folder}/tests/js`;
}
