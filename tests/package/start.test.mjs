// `npm start`, on recordings as they are really saved.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';
import { PNG } from 'pngjs';

const RATE = 8000;
const folder = mkdtempSync(path.join(tmpdir(), 'argand-start-'));
after(() => rmSync(folder, { recursive: true }));

function start(bytes, ...flags) {
  if (bytes) writeFileSync(path.join(folder, 'in.wav'), bytes);
  const args = ['scripts/run.mjs', 'scripts/start.ts', ...flags, ...(bytes ? ['in.wav'] : [])];
  return spawnSync(process.execPath, args, {
    encoding: 'utf8',
    env: { ...process.env, INIT_CWD: folder },
  });
}

function chunk(name, body) {
  const head = Buffer.from(`${name}\0\0\0\0`);
  head.writeUInt32LE(body.length, 4);
  return Buffer.concat([head, body, Buffer.alloc(body.length % 2)]);
}

/** Two seconds of 1000 Hz at half volume, in the last channel only. */
function wavOf({
  bits,
  isFloat = false,
  channels = 1,
  isExtensible = false,
  encoding = isFloat ? 3 : 1,
  trailer = [],
}) {
  const frameBytes = (channels * bits) / 8;
  const data = Buffer.alloc(2 * RATE * frameBytes, bits === 8 ? 128 : 0);
  for (let i = 0; i < 2 * RATE; i++) {
    const value = 0.5 * Math.sin((Math.PI * i) / 4);
    const at = (i + 1) * frameBytes - bits / 8;
    if (isFloat) data[bits === 32 ? 'writeFloatLE' : 'writeDoubleLE'](value, at);
    else if (bits === 8) data[at] = Math.round(128 + 128 * value);
    else data.writeIntLE(Math.round(value * 2 ** (bits - 1)), at, bits / 8);
  }
  const format = Buffer.alloc(isExtensible ? 40 : 16);
  const words = [
    isExtensible ? 0xfffe : encoding,
    channels,
    RATE,
    0,
    (RATE * frameBytes) & 0xffff,
    (RATE * frameBytes) >> 16,
    frameBytes,
    bits,
  ];
  if (isExtensible) words.push(22, bits, 0, 0, encoding, 0, 0, 0x10, 0x80, 0xaa00, 0x3800, 0x719b);
  for (const [i, word] of words.entries()) format.writeUInt16LE(word, 2 * i);
  const chunks = [
    chunk('JUNK', Buffer.alloc(28)),
    chunk('fmt ', format),
    chunk('data', data),
    ...trailer,
  ];
  return chunk('RIFF', Buffer.concat([Buffer.from('WAVE'), ...chunks]));
}

function strongest({ stdout, stderr }) {
  return (
    stdout
      .match(/([\d.]+) Hz +(-?[\d.]+) dB/)
      ?.slice(1)
      .map(Number) ?? assert.fail(stderr)
  );
}

test('with no argument it finds the chord it made, and draws it', () => {
  assert(Math.abs(strongest(start())[0] - 440) < 0.5);
  const png = PNG.sync.read(readFileSync(path.join(folder, 'spectrogram.png')));
  const blueAt = (hz) =>
    png.data[4 * (png.width * Math.round((png.height - 1) * (1 - hz / 8000)) + 100) + 2];
  assert(blueAt(440) > 200 && blueAt(7000) === 0);
});

for (const kind of [
  { bits: 8 },
  { bits: 16, channels: 2 },
  { bits: 24, channels: 2, isExtensible: true },
  { bits: 32 },
  { bits: 32, isFloat: true, channels: 6, isExtensible: true },
  { bits: 64, isFloat: true },
]) {
  test(`it reads ${JSON.stringify(kind)}`, () => {
    const [hz, level] = strongest(start(wavOf(kind)));
    assert(Math.abs(hz - 1000) < 0.5, `${hz} Hz`);
    assert(Math.abs(level - 20 * Math.log10(0.5 / (kind.channels ?? 1))) < 0.5, `${level} dB`);
  });
}

const list = (kind, ...chunks) => chunk('LIST', Buffer.concat([Buffer.from(kind), ...chunks]));
const TRAILER = [
  chunk(
    'cue ',
    Buffer.concat([
      Uint8Array.of(1, 0, 0, 0),
      Buffer.alloc(8),
      Buffer.from('data'),
      Buffer.alloc(12),
    ]),
  ),
  list('adtl', chunk('labl', Buffer.from('\0\0\0\0verse\0'))),
  list('INFO', chunk('INAM', Buffer.from('Tone\0'))),
];

/** The same file as RF64, which has its sizes in a chunk where the JUNK was. */
function asRf64(wav, dataBytes) {
  const copy = Buffer.from(wav);
  copy.write('RF64');
  copy.write('ds64', 12);
  copy.writeBigUInt64LE(BigInt(wav.length - 8), 20);
  copy.writeBigUInt64LE(BigInt(dataBytes), 28);
  for (const at of [4, copy.indexOf('data') + 4]) copy.writeInt32LE(-1, at);
  return copy;
}

test('markers and lists after the samples are not sound, in RF64 either', () => {
  const wav = wavOf({ bits: 16, trailer: TRAILER });
  for (const bytes of [wav, asRf64(wav, 4 * RATE)])
    assert.match(start(bytes).stdout, /: 16000 samples,/);
});

test('with --mel it finds the band of a tone, and draws the bands', () => {
  const result = start(wavOf({ bits: 16 }), '--mel');
  assert.match(result.stdout, /Mel spectrogram of 32 frames by 128 bands/);
  assert(Math.abs(strongest(result)[0] - 1000) < 10);
  // On Slaney's scale, 1000 Hz is 15 of the 35.2 mels up to 4000 Hz.
  const band = Number(result.stdout.match(/band (\d+)/)[1]);
  assert.equal(band, Math.round((129 * 15) / 35.16) - 1);
  const png = PNG.sync.read(readFileSync(path.join(folder, 'spectrogram.png')));
  assert.deepEqual([png.width, png.height], [32, 128]);
  assert(png.data[4 * (32 * (127 - band) + 16) + 2] > 200);
});

test('a RIFF size that is too small loses no samples', () => {
  const wav = wavOf({ bits: 8 });
  wav.writeUInt32LE(2 * RATE, 4);
  assert.match(start(wav).stdout, /: 16000 samples,/);
});

const fixture = (name) => readFileSync(`tests/browser/fixtures/${name}`);

test('it reads big-endian samples, and both links of an Ogg chain', () => {
  assert(Math.abs(strongest(start(fixture('rifx.wav')))[0] - 440) < 1);
  const chain = Buffer.concat([fixture('tones.ogg'), fixture('tones.opus')]);
  assert.match(start(chain).stdout, /: 48000 samples,/);
});

for (const [cause, bytes] of Object.entries({
  'not a WAV': Buffer.from('Some words, and no sound at all'),
  'encoding, ADPCM_MS': fixture('adpcm.wav'),
  'encoding, AAC': fixture('tones.m4a'),
  'cut off': wavOf({ bits: 24, channels: 2 }).subarray(0, 50_001),
  'no samples': wavOf({ bits: 16 }).subarray(0, 80).fill(0, 76),
})) {
  test(`it names the cause: ${cause}`, () => {
    const { status, stderr } = start(bytes);
    assert.equal(status, 1);
    assert.match(stderr, new RegExp(`^Cannot read in.wav: .*${cause}`));
  });
}
