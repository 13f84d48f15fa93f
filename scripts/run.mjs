// Every npm script starts here. It installs the npm packages if they are stale, and runs a TypeScript file.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const [file, ...rest] = process.argv.slice(2);

if (process.platform === 'win32') {
  console.error('These scripts do not run on native Windows. Clone and build in WSL instead.');
  process.exit(1);
}

/** @param {string} name */
const changedAt = (name) => statSync(root + name, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.error('==> Installing npm packages');
  // The settings of an outer `npm pack --dry-run` or `npm install --global` must not reach this one.
  const command = 'npm ci --ignore-scripts --include=dev --dry-run=false --global=false';
  const { status } = spawnSync(command, { cwd: root, stdio: ['ignore', 2, 2], shell: true });
  if (status !== 0) process.exit(status ?? 1);
}

const script = ['--import', 'tsx', file, ...rest];
process.exit(spawnSync(process.execPath, script, { cwd: root, stdio: 'inherit' }).status ?? 1);
