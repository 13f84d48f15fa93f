import { ag, tf } from './backend.mjs';
import { test } from './check.mjs';

/** A test whose compiled functions and variables are disposed after it. Warnings are collected. */
export function compileTest(name, body) {
  test(name, async (context) => {
    const warn = context.mock.method(console, 'warn', () => {});
    const made = [];
    const compile = (fn, options) => {
      const f = ag.compile((...args) => {
        f.runs++;
        return fn(...args);
      }, options);
      made.push(f);
      return Object.assign(f, { runs: 0 });
    };
    const warnings = () => warn.mock.calls.map((call) => call.arguments[0]);
    try {
      await body({ compile, warnings, mock: context.mock });
    } finally {
      for (const f of made) f.dispose();
      tf.disposeVariables();
    }
  });
}
