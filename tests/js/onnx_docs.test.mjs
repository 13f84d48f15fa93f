// Keeps the manual's tables of ONNX operators true.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { DOMAINS } from '../../dist/esm/onnx/ops/index.js';

const [, supported, exceptions] = readFileSync('docs/models.md', 'utf8').split(
  /^### Operators$|^#### Exceptions$|^## Graph models$/m,
);
const standard = DOMAINS.get('');

/** Without the heading and the rule under it. */
const rowsOf = (text) =>
  text
    .match(/^\|.*/gm)
    .slice(2)
    .map((row) =>
      row
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );

test('docs/models.md lists the operators of each domain, and nothing else', () => {
  const listed = rowsOf(supported).flatMap(([family, names]) =>
    names.split(', ').map((name) => `${DOMAINS.has(family) ? family : ''} ${name}`),
  );
  const implemented = [...DOMAINS].flatMap(([domain, { operators }]) =>
    [...operators.keys()].map((name) => `${domain} ${name}`),
  );
  // The loader makes a constant of this one, so it needs no operator.
  assert.deepEqual(listed.sort(), [...implemented, ' Constant'].sort());
  assert(supported.includes(`opsets ${standard.first} to ${standard.last}.`));
});

for (const [name, refused] of rowsOf(exceptions)) {
  test(`${name} lacks ${refused}, as docs/models.md says`, () => {
    const { attributes, outputs = 1, since } = standard.operators.get(name);
    const [subject, text] = refused.replaceAll('`', '').split(/ = | /);
    const value = Number.isNaN(Number(text)) ? text : Number(text);
    if (subject === 'output') assert.equal(value, outputs + 1);
    else if (subject === 'opset') assert.equal(value, since - 1);
    else assert.throws(() => attributes[subject].parse(value), /is not supported/);
  });
}

test('docs/models.md names each operator that starts at a later opset', () => {
  const later = [...standard.operators].filter(([, { since }]) => since > standard.first);
  const listed = rowsOf(exceptions).filter(([, refused]) => refused.startsWith('opset'));
  assert.deepEqual(
    listed.map(([name]) => name),
    later.map(([name]) => name).sort(),
  );
});
