// What all views share, and the Speed view.
import assert from 'node:assert/strict';
import { testView } from './driver.mjs';

const PHONE = { prepare: (page) => page.setViewport({ width: 360, height: 720 }) };

function isInSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top >= 0 && bottom <= innerHeight;
}

for (const [name, cause] of Object.entries({
  sound: /as audio: it is not a WAV/,
  live: /as audio: it is not a WAV/,
  image: /as a picture.*decode/,
  model: /as a model.*not an ONNX model/,
  tensor: /as a tensor.*not a \.npy/,
})) {
  const openWrongFile = async (view) => {
    const title = await view.text('h2');
    await view.open('<b>notes.npy', 'Just some words.');
    assert.match(await view.text('.error'), /^<b>notes\.npy could not be read/);
    assert.match(await view.text('.error'), cause);
    assert.equal(await view.text('h2'), title);
    assert.equal(await view.page.evaluate(() => document.documentElement.scrollWidth), 360);
    for (const top of [0, 10_000]) {
      await view.page.evaluate((y) => scrollTo(0, y), top);
      for (const part of ['.error', 'progress']) assert(await view.read(part, isInSight), part);
    }
  };
  testView(name, 'a wrong file is named as text, and the view fits a phone', openWrongFile, PHONE);
}

for (const [name, labels] of Object.entries({
  sound: ['Keep from', 'Keep up to', 'Noise gate'],
  live: ['Noise level', 'Reduce it by'],
  image: ['Cut-off'],
})) {
  testView(name, 'each slider has a name, and obeys the keyboard', async ({ page }) => {
    for (const label of labels) {
      const slider = await page.$(`aria/${label}[role="slider"]`);
      await slider.press('End');
      const shown = await slider.evaluate(({ parentElement, ariaValueText }) => {
        const { value, max } = parentElement.querySelector('[type="number"]');
        return [value, ariaValueText.split(' ')[0], max];
      });
      assert.equal(new Set(shown).size, 1, `${label}: ${shown}`);
    }
  });
}

/** In the page: drops a file on an element, and gives whether the browser would stay. */
function dropOn(selector) {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File(['Just some words.'], 'stray.txt'));
  const init = { dataTransfer, bubbles: true, cancelable: true };
  const target = document.querySelector(selector);
  return ['dragover', 'drop'].every((type) => !target.dispatchEvent(new DragEvent(type, init)));
}

testView('tensor', 'a file dropped anywhere goes to the view that shows', async (view) => {
  for (const target of ['html', 'h1']) {
    await view.set('.index input', 0);
    assert(await view.page.evaluate(dropOn, target));
    await view.settled();
    assert.match(await view.text('.error'), /^stray\.txt could not be read/);
  }
  await view.set('.index input', 0);
  await view.page.click('nav [href="#speed"]');
  await view.page.waitForSelector('[data-view="speed"]:not([hidden])');
  assert(await view.page.evaluate(dropOn, 'html'));
  await view.settled();
  assert.equal(await view.text('.error'), '');
});

testView('image', 'after Back, a slider agrees with its box', async (view) => {
  const state = () =>
    view.read('form', ({ elements }) => [...elements].map(({ value }) => value).join());
  const atFirst = await state();
  await view.set('#keep', 'high');
  await view.set('#cutoff-slider', 10);
  const changed = await state();
  await view.page.goto('about:blank');
  await view.page.goBack();
  await view.settled();
  // A browser may have kept the whole page alive.
  assert([atFirst, changed].includes(await state()), await state());
});

testView(
  'sound',
  'a worker that does not load gets a message, and nothing to save',
  async (view) => {
    assert.equal(await view.text('h2'), 'Could not start');
    assert.match(await view.text('.error'), /The worker did not load/);
    assert(await view.read('.save', (button) => button.disabled));
  },
  {
    prepare: (page) =>
      page.evaluateOnNewDocument(() => {
        window.Worker = class extends Worker {
          constructor(_, options) {
            super('missing.js', options);
          }
        };
      }),
  },
);

testView('speed', 'each workload is timed on cpu, uncompiled and compiled', async (view) => {
  assert.match(await view.text('.facts'), /^Build: relaxed(-threads)?, on \d+ threads?$/);
  assert.deepEqual(await view.texts('tr:first-child th'), [
    'Workload',
    'cpu',
    'Argand',
    'Compiled',
  ]);
  const times = (await view.texts('td')).map(Number.parseFloat);
  assert.equal(times.filter((time) => time > 0).length, 6 * 3);
  assert.equal((await view.texts('[aria-label="bar"] rect')).length, 6 * 2);
});
