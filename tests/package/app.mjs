// A folder in which the packed package is installed, beside what it declares and nothing else.
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { after } from 'node:test';

export const app = mkdtempSync(path.join(tmpdir(), 'argand-app-'));
after(() => rmSync(app, { recursive: true }));

export const run = (program, args, cwd = app) =>
  execFileSync(program, args, { cwd, encoding: 'utf8', timeout: 120_000 });

// Packed from a copy without `prepare`, which would rebuild dist/ under the other tests.
export const manifest = { ...JSON.parse(readFileSync('package.json', 'utf8')), scripts: {} };
const source = path.join(app, 'source');
for (const folder of manifest.files) cpSync(folder, path.join(source, folder), { recursive: true });
writeFileSync(path.join(source, 'package.json'), JSON.stringify(manifest));
export const tarball = path.join(source, run('npm', ['pack', '--silent'], source).trim());

const installed = path.join(app, 'node_modules', manifest.name);
mkdirSync(installed, { recursive: true });
run('tar', ['--extract', '--gzip', '--strip-components=1', '--file', tarball], installed);
for (const name of Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies })) {
  mkdirSync(path.dirname(path.join(app, 'node_modules', name)), { recursive: true });
  symlinkSync(path.resolve('node_modules', name), path.join(app, 'node_modules', name));
}
