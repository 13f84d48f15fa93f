import { existsSync } from 'node:fs';
import puppeteer, { type Browser, type LaunchOptions } from 'puppeteer-core';
import { preview } from 'vite';
import { ISOLATION_HEADERS } from '../../web/isolation.js';
import { announce, findOnPath, run, stop } from './shell.js';

interface Program {
  name: string;
  variable: string;
  /** The first is also the name of Debian's package. */
  commands: string[];
  onMacOs: string;
}

const CHROMIUM: Program = {
  name: 'Chromium or Chrome',
  variable: 'CHROMIUM',
  commands: ['chromium', 'chromium-browser', 'google-chrome'],
  onMacOs: '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
};

const FIREFOX: Program = {
  name: 'Firefox',
  variable: 'FIREFOX',
  commands: ['firefox-esr', 'firefox'],
  onMacOs: '/Applications/Firefox.app/Contents/MacOS/firefox',
};

/** Returns the path of a browser. If it is missing, and this runs as root with apt-get, installs it. */
function find({ name, variable, commands, onMacOs }: Program): string {
  const installed = () =>
    process.env[variable] ?? findOnPath(...commands) ?? [onMacOs].find(existsSync);
  if (installed() === undefined && process.getuid?.() === 0 && findOnPath('apt-get')) {
    announce(`Installing ${commands[0]}`);
    run('apt-get', ['update']);
    run('apt-get', ['install', '--yes', '--no-install-recommends', commands[0]]);
  }
  return (
    installed() ??
    stop(`The browser tests need ${name}: install it (sudo apt-get install ${commands[0]}), or set
${variable} to its path. \`npm test -- native node oldest package\` runs the other suites.`)
  );
}

export const findChromium = () => find(CHROMIUM);
export const findFirefox = () => find(FIREFOX);

const CHROMIUM_FLAGS = [
  // The sandbox does not start for root or in most containers.
  '--no-sandbox',
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--autoplay-policy=no-user-gesture-required',
  '--js-flags=--expose-gc',
];

export function launchChromium({ args = [], ...options }: LaunchOptions = {}): Promise<Browser> {
  const executablePath = findChromium();
  return puppeteer.launch({ executablePath, args: [...CHROMIUM_FLAGS, ...args], ...options });
}

/** Without a sound card, Firefox leaves an AudioContext suspended, unless it imitates one. */
export const FIREFOX_WITH_SOUND = {
  'media.autoplay.default': 0,
  'media.cubeb.force_mock_context': true,
};

export function launchFirefox(options: LaunchOptions = {}): Promise<Browser> {
  return puppeteer.launch({ browser: 'firefox', executablePath: findFirefox(), ...options });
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
