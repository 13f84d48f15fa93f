import { existsSync } from 'node:fs';
import { type Browser, chromium } from 'playwright-core';
import { preview } from 'vite';
import { ISOLATION_HEADERS } from '../../web/isolation.js';
import { announce, findOnPath, run, stop } from './shell.js';

const ON_MACOS = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

function installed(): string | undefined {
  return (
    process.env.CHROMIUM ??
    findOnPath('chromium', 'chromium-browser', 'google-chrome') ??
    [ON_MACOS].find(existsSync)
  );
}

/** The path of Chromium or Chrome. Where the system's packages are ours to change, installs it. */
export function findChromium(): string {
  if (installed() === undefined && process.getuid?.() === 0 && findOnPath('apt-get')) {
    announce('Installing Chromium');
    run('apt-get', ['update']);
    run('apt-get', ['install', '--yes', '--no-install-recommends', 'chromium']);
  }
  return (
    installed() ??
    stop(`The browser tests need Chromium or Chrome: install one (sudo apt-get install chromium), or set
CHROMIUM to its path. \`npm test -- native node package\` runs the other suites.`)
  );
}

export function launchChromium(): Promise<Browser> {
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--autoplay-policy=no-user-gesture-required',
    '--js-flags=--expose-gc',
  ];
  return chromium.launch({ executablePath: findChromium(), args });
}

export interface Server {
  url: string;
  close(): Promise<void>;
}

/** Serves static files on a free local port. `csp` is a Content Security Policy. */
export async function serveFolder(
  folder: string,
  { isolated = false, csp = '', base = '/' } = {},
): Promise<Server> {
  const headers = {
    ...(isolated && ISOLATION_HEADERS),
    ...(csp && { 'Content-Security-Policy': csp }),
  };
  const server = await preview({
    configFile: false,
    appType: 'mpa',
    logLevel: 'silent',
    base,
    build: { outDir: folder },
    preview: { host: '127.0.0.1', port: 0, headers },
  });
  return { url: server.resolvedUrls?.local[0] as string, close: () => server.close() };
}
