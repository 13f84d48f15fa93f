import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { launchChromium, serveFolder } from '../scripts/lib/browsers.js';
import { filesUnder } from '../scripts/lib/shell.js';
import type { Request } from './measure.js';

export interface Host {
  name: string;
  measure(request: Request): Promise<(number | null)[]>;
  close(): Promise<unknown>;
}

export function nodeHost(node: string): Host {
  const output = (...args: string[]) =>
    execFileSync(node, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] }).trim();
  return {
    name: `Node ${output('--version')}`,
    measure: async (request) =>
      JSON.parse(output('--import', 'tsx', 'bench/in_node.ts', JSON.stringify(request))),
    close: async () => {},
  };
}

export async function chromiumHost(): Promise<Host> {
  const outdir = 'build/bench';
  mkdirSync(outdir, { recursive: true });
  writeFileSync(`${outdir}/index.html`, '<!doctype html><title>Benchmark</title>');
  cpSync('node_modules/@echogarden/pffft-wasm/dist/simd', outdir, { recursive: true });
  for (const file of filesUnder(['node_modules/@tensorflow/tfjs-backend-wasm/dist'], /\.wasm$/)) {
    cpSync(file, path.join(outdir, path.basename(file)));
  }
  for (const file of ['wasm.js', 'emlapack.wasm'])
    cpSync(`node_modules/emlapack/${file}`, path.join(outdir, file));
  const alias = {
    'tfjs-backend-argand': './dist/esm/index.js',
    'tfjs-backend-argand/linalg': './dist/esm/entries/linalg.js',
  };
  await build({
    entryPoints: ['bench/in_page.ts'],
    bundle: true,
    format: 'esm',
    alias,
    outdir,
    logLevel: 'error',
  });

  const server = await serveFolder(outdir, { isolated: true });
  // A measurement may take longer than Puppeteer would wait for an answer.
  const browser = await launchChromium({ protocolTimeout: 0 });
  const [, version] = (await browser.version()).split('/');
  return {
    name: `Chromium ${version}`,
    async measure(request) {
      const page = await browser.newPage();
      await page.goto(server.url);
      const call = `import('./in_page.js').then((it) => it.measureInPage(${JSON.stringify(request)}))`;
      return page.evaluate(call).finally(() => page.close()) as Promise<(number | null)[]>;
    },
    close: () => Promise.all([browser.close(), server.close()]),
  };
}
