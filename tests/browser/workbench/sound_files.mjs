// Each sound file is read whole, or refused by its cause.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { eventually, IN_BOTH, testView } from './driver.mjs';
import { assertWaves, sine, soundOf, wavOf } from './wav.mjs';

/** What the fixtures hold, for half a second. Both tones run on across a join. */
const PITCHES = [
  [440, 0.5],
  [1000, 0.25],
];
const TONES = PITCHES.map((pitch) => sine(...pitch));
const LENGTH = 24000;

const fixture = (name) => readFileSync(`tests/browser/fixtures/${name}`);
const joined = (...names) => Buffer.concat(names.map(fixture));
const cut = (bytes) => bytes.subarray(0, Math.floor(0.8 * bytes.length));

function overwritten(bytes) {
  const start = Math.floor(0.75 * bytes.length);
  return Buffer.from(bytes).fill(0x55, start, start + Math.floor(0.1 * bytes.length));
}

function wavWithSizes(riffSize, dataSize) {
  const wav = wavOf(48000, LENGTH, TONES);
  wav.writeUInt32LE(riffSize, 4);
  wav.writeUInt32LE(dataSize, 40);
  return wav;
}

/** Only its edit list says that the sound ends halfway. */
function halvedM4a() {
  const bytes = fixture('tones.m4a');
  const durationAt = bytes.indexOf('elst') + 12;
  bytes.writeUInt32BE(bytes.readUInt32BE(durationAt) / 2, durationAt);
  return bytes;
}

/** Chromium's recorder writes a length into the header that is far too short. */
function recordedM4a() {
  const bytes = fixture('fragments.m4a');
  bytes.writeUInt32BE(1, bytes.indexOf('mdhd') + 20);
  return bytes;
}

const withId3v1 = (name) => Buffer.concat([fixture(name), Buffer.from('TAG'.padEnd(128, '\0'))]);

const WHOLE = {
  ...Object.fromEntries(
    ['tones.flac', 'tones.mp3', 'tones.ogg', 'tones.opus', 'tones.m4a', 'tagged.mp3']
      .concat(['opus.webm', 'vorbis.webm'])
      .map((name) => [name, [fixture(name), LENGTH]]),
  ),
  'edited.m4a': [halvedM4a(), LENGTH / 2],
  'tag-at-end.mp3': [withId3v1('tones.mp3'), LENGTH],
  'tag-at-end.flac': [withId3v1('tones.flac'), LENGTH],
  'tag-at-end.ogg': [withId3v1('tones.ogg'), LENGTH],
  'chain.ogg': [joined('tones.ogg', 'tones.ogg'), 2 * LENGTH],
  'chain.opus': [joined('tones.opus', 'tones.opus'), 2 * LENGTH],
  'two-codecs.ogg': [joined('tones.ogg', 'tones.opus'), 2 * LENGTH],
  'joined.mp3': [joined('tones.mp3', 'tagged.mp3', 'tones.mp3'), 3 * LENGTH],
  'joined-after-tag.mp3': [
    Buffer.concat([withId3v1('tones.mp3'), fixture('tagged.mp3')]),
    2 * LENGTH,
  ],
  'joined.flac': [joined('tones.flac', 'tones.flac'), 2 * LENGTH],
  'small-riff-size.wav': [wavWithSizes(4 * LENGTH, 4 * LENGTH), LENGTH],
  'unsized.wav': [wavWithSizes(0, 0), LENGTH],
  'unfinished.wav': [wavWithSizes(36, 0), LENGTH],
  'piped.wav': [wavWithSizes(0xffffffff, 0xffffffff), LENGTH],
  'piped-by-sox.wav': [wavWithSizes(0x7ffff024, 0x7ffff000), LENGTH],
};

/** These do not record their length, so they keep their padding. */
const PADDED = {
  'tones.aac': [fixture('tones.aac'), LENGTH],
  'recorded.m4a': [recordedM4a(), LENGTH],
  'aac.mka': [fixture('aac.mka'), LENGTH],
  'headerless.mp3': [fixture('headerless.mp3'), LENGTH],
  'joined-headerless.mp3': [joined('headerless.mp3', 'headerless.mp3'), 2 * LENGTH],
  'joined.aac': [joined('tones.aac', 'tones.aac'), 2 * LENGTH],
};

const RATES = /its parts differ in sample rate: 24000 and 48000 Hz/;
const CHANNELS = /its count of channels changes from 2 to 1/;

const REFUSED = [
  ...['mp3', 'ogg', 'aac'].map((e) => [`rates.${e}`, joined(`tones.${e}`, `slow.${e}`), RATES]),
  ...['mp3', 'opus', 'aac'].map((e) => [`mixed.${e}`, joined(`tones.${e}`, `mono.${e}`), CHANNELS]),
  ...['tones.flac', 'tones.mp3', 'tones.ogg', 'tones.opus', 'tones.m4a', 'opus.webm'].flatMap(
    (name) => [
      [`cut-${name}`, cut(fixture(name)), /cut off/],
      [`damaged-${name}`, overwritten(fixture(name)), /damaged/],
    ],
  ),
  ['damaged.aac', overwritten(fixture('tones.aac')), /damaged/],
  ['damaged-headerless.mp3', overwritten(fixture('headerless.mp3')), /damaged/],
  ['cut.wav', cut(wavOf(48000, LENGTH, TONES)), /cut off.* 0\.4 s of its 0\.5 s/],
  ['cut-rifx.wav', cut(fixture('rifx.wav')), /cut off/],
  ['adpcm.wav', fixture('adpcm.wav'), /its encoding, ADPCM_MS, cannot be decoded/],
  ['long.flac', fixture('long.flac'), /it is too long/],
  ['silent.mp4', fixture('silent.mp4'), /it holds no sound/],
  ['silent.webm', fixture('silent.webm'), /it holds no sound/],
  ['words.mp3', Buffer.from('Some words, and no sound at all'), /it is not a WAV, MP3/],
];

/** Tries every file, so that one run shows all that are wrong. */
function testFiles(title, files, check) {
  const body = async (view) => {
    const faults = [];
    for (const [name, bytes, expected] of files) {
      await view.open(name, bytes);
      await check(view, expected).catch((error) => faults.push(`${name}: ${error.message}`));
    }
    assert.equal(faults.join('\n'), '');
  };
  testView('sound', title, body, IN_BOTH);
}

async function savedSound(view) {
  assert.equal(await view.text('.error'), '');
  return soundOf(await view.save());
}

/** The amplitude of a frequency, and its shift in samples from a sine that starts at time zero. */
function toneOf(samples, hz) {
  const step = (2 * Math.PI * hz) / 48000;
  const [inPhase, across] = [Math.sin, Math.cos].map((wave) =>
    samples.reduce((sum, value, i) => sum + value * wave(step * i), 0),
  );
  const amplitude = (2 * Math.hypot(inPhase, across)) / samples.length;
  return { amplitude, shift: Math.atan2(across, inPhase) / step };
}

const rowsOf = (table) => Object.entries(table).map((entry) => entry.flat());

testFiles(
  'a file has the length and the timing of its source',
  rowsOf(WHOLE),
  async (view, length) => {
    const sound = await savedSound(view);
    assert.deepEqual([sound.sampleRate, sound.length], [48000, length]);
    for (const [c, [hz, amplitude]] of PITCHES.entries()) {
      const tone = toneOf(sound.channels[c], hz);
      assert(Math.abs(tone.amplitude / amplitude - 1) < 0.06, `Amplitude ${tone.amplitude}`);
      assert(Math.abs(tone.shift) < 0.5, `Channel ${c} is shifted by ${tone.shift} samples.`);
    }
  },
);

testFiles('a file that records no length loses nothing', rowsOf(PADDED), async (view, least) => {
  const { length, channels } = await savedSound(view);
  assert(channels.length === 2 && length >= least && length < 1.1 * least, `${length} samples`);
});

testFiles(
  'a file that cannot be read whole is refused by its cause',
  REFUSED,
  async (view, cause) => assert.match(await view.text('.error'), cause),
);

testView('sound', 'big-endian samples keep their values', async (view) => {
  await view.open('rifx.wav', fixture('rifx.wav'));
  assertWaves(await savedSound(view), [TONES[0]], 1e-3, 0.05);
});

testView('sound', 'another file ends the decoding of a long one', async (view) => {
  await view.startOpening('long.opus', Buffer.concat(Array(2000).fill(fixture('tones.opus'))));
  await eventually(() => view.read('progress', (bar) => bar.value > 0));
  const before = await view.text('h2');
  await view.open('next.flac', fixture('tones.flac'));
  assert.notEqual(before, 'long.opus');
  assert.deepEqual([await view.text('h2'), await view.text('.error')], ['next.flac', '']);
});
