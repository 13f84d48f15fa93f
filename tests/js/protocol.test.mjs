// js/runtime/protocol.ts restates some facts of the C++. This reads both.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import * as protocol from '../../dist/esm/runtime/protocol.js';

const found = (file, pattern) =>
  readFileSync(file, 'utf8').match(pattern)?.[1] ?? assert.fail(`${file} has no ${pattern}`);

const enumerators = (file, name) =>
  found(file, new RegExp(`enum class ${name} [^{]*{([^}]*)}`)).match(/\w+/g);
const lowered = (names) => names.map((name) => name.toLowerCase());
const numbered = (names) => Object.fromEntries(lowered(names).map((name, i) => [name, i]));

test('the enums have the same members in the same order', () => {
  assert.deepEqual(protocol.DTYPES, lowered(enumerators('src/core/dtype.h', 'DType')));
  assert.deepEqual(protocol.DATA_FORMATS, enumerators('src/core/data_format.h', 'DataFormat'));
  assert.deepEqual(protocol.Tag, numbered(enumerators('bindings/arguments.h', 'Tag')));
  assert.deepEqual(protocol.Reply, numbered(enumerators('bindings/session.h', 'Reply')));
});

test('the row that calls an extension has the same name', () => {
  const name = found('bindings/kernels/extension.cpp', /kernel<extension>\("(\w+)"/);
  assert.equal(protocol.EXTENSION_ROW, name);
});

test('the limits are the same', () => {
  const constant = (file, name) => Number(found(file, new RegExp(`${name} = (\\w+);`)));
  assert.equal(protocol.MAX_RANK, constant('src/core/shape.h', 'kMaxRank'));
  assert.equal(protocol.MAX_ELEMENTS, constant('src/core/shape.h', 'kMaxElements'));
  assert.equal(protocol.MAX_THREADS, constant('src/core/thread_pool.h', 'kMaxThreads'));
  const pagesPerMiB = 16;
  assert.deepEqual(protocol.MEMORY_PAGES, {
    initial: pagesPerMiB * found('cmake/wasm.cmake', /INITIAL_MEMORY=(\d+)MB/),
    maximum: pagesPerMiB * 1024 * found('cmake/wasm.cmake', /MAXIMUM_MEMORY=(\d+)GB/),
  });
});
