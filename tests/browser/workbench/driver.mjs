// Uses the workbench as a visitor does.
import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'vite';
import {
  FIREFOX_WITH_SOUND,
  launchChromium,
  launchFirefox,
  serveFolder,
} from '../../../scripts/lib/browsers.ts';

const PATIENCE_MS = 120_000;

await build({ configFile: 'web/vite.config.ts', logLevel: 'error' });
const server = await serveFolder('build/web', { base: '/some/path/', isolated: true });
const [uploads, downloads] = ['uploads', 'downloads'].map((name) =>
  mkdtempSync(path.join(tmpdir(), `argand-${name}-`)),
);

const LAUNCHERS = {
  Chromium: () =>
    launchChromium({
      args: ['--use-fake-ui-for-media-stream', '--use-fake-device-for-media-stream'],
      downloadBehavior: { policy: 'allow', downloadPath: downloads },
    }),
  Firefox: () =>
    launchFirefox({
      extraPrefsFirefox: {
        'browser.download.folderList': 2,
        'browser.download.dir': downloads,
        'browser.download.alwaysOpenPanel': false,
        ...FIREFOX_WITH_SOUND,
      },
    }),
};
const browsers = {};

after(async () => {
  await Promise.all([server, ...Object.values(browsers)].map((running) => running.close()));
  for (const folder of [uploads, downloads]) rmSync(folder, { recursive: true });
});

/** The first result of `read` that is truthy. */
export async function eventually(read) {
  for (const start = Date.now(); Date.now() < start + PATIENCE_MS; await sleep(20)) {
    const result = await read();
    if (result) return result;
  }
  assert.fail(`Never true: ${read}`);
}

/** A browser writes a download under another name, and may hold its place with an empty file. */
async function takeDownload() {
  const name = await eventually(() => {
    const [first, ...others] = readdirSync(downloads);
    if (!first || others.length > 0 || /^\.|\.(crdownload|part)$/.test(first)) return undefined;
    return statSync(path.join(downloads, first)).size > 0 && first;
  });
  const bytes = readFileSync(path.join(downloads, name));
  rmSync(path.join(downloads, name));
  return { name, bytes };
}

class View {
  constructor(page, name) {
    this.page = page;
    this.section = `[data-view="${name}"]`;
  }

  /** Calls `read` in the page, with the first element that matches. */
  read(selector, read, ...values) {
    return this.page.$eval(`${this.section} ${selector}`, read, ...values);
  }

  text(selector) {
    return this.read(selector, (element) => element.textContent);
  }

  texts(selector) {
    return this.page.$$eval(`${this.section} ${selector}`, (all) => all.map((e) => e.textContent));
  }

  click(selector) {
    return this.page.click(`${this.section} ${selector}`);
  }

  settled() {
    return eventually(() => this.page.$(`${this.section}[aria-busy="false"]`));
  }

  /** `others` has the bytes of more files to choose at once, by name. */
  async startOpening(name, bytes, others = {}) {
    const files = Object.entries({ [name]: bytes, ...others }).map(([each, content]) => {
      writeFileSync(path.join(uploads, each), content);
      return path.join(uploads, each);
    });
    const chooser = await this.page.$(`${this.section} [type="file"]`);
    await chooser.uploadFile(...files);
    // The page empties the chooser when it has taken the file.
    await eventually(() => chooser.evaluate(({ files }) => files.length === 0));
  }

  async open(name, bytes, others) {
    await this.startOpening(name, bytes, others);
    await this.settled();
  }

  startSetting(selector, value) {
    const enter = (control, text) => {
      control.value = text;
      for (const type of ['input', 'change']) control.dispatchEvent(new Event(type));
    };
    return this.read(selector, enter, `${value}`);
  }

  async set(selector, value) {
    await this.startSetting(selector, value);
    await this.settled();
  }

  async save() {
    await this.click('.save');
    return takeDownload();
  }

  /** The pixels of a chart's raster. */
  raster(selector) {
    return this.read(`${selector} [aria-label="raster"] image`, async (element) => {
      const image = Object.assign(new Image(), { src: element.href.baseVal });
      await image.decode();
      const { width, height } = image;
      const context = new OffscreenCanvas(width, height).getContext('2d');
      context.drawImage(image, 0, 0);
      return { width, height, rgba: [...context.getImageData(0, 0, width, height).data] };
    });
  }
}

/** A test of one view in each of `browserNames`. `prepare` gets the page before it is loaded. */
export function testView(name, title, body, { browserNames = ['Chromium'], prepare } = {}) {
  for (const browserName of browserNames) {
    test(`${name} in ${browserName}: ${title}`, async (context) => {
      browsers[browserName] ??= await LAUNCHERS[browserName]();
      const page = await browsers[browserName].newPage();
      context.after(() => page.close());
      const errors = [];
      page.on('pageerror', (error) => errors.push(error));
      await page.setViewport({ width: 1200, height: 900 });
      await prepare?.(page);
      await page.goto(`${server.url}#${name}`);
      const view = new View(page, name);
      await view.settled();
      await body(view);
      assert.deepEqual(errors, []);
    });
  }
}

export const IN_BOTH = { browserNames: Object.keys(LAUNCHERS) };
