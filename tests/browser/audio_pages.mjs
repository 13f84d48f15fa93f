// Runs a function in a page that has the backend and can play audio offline.
import { scriptSite, visit } from './sites.mjs';

/** In the page: plays rows of samples through a node, offline. */
function render(context, node, rows, { at = 0 } = {}) {
  const buffer = context.createBuffer(rows.length, rows[0].length, context.sampleRate);
  for (const [c, row] of rows.entries()) buffer.copyToChannel(row, c);
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(node).connect(context.destination);
  source.start(at / context.sampleRate);
  return context.startRendering();
}

/** `main` gets the backend ready and `render`, and its result is logged. */
export const logging = (main) => `async (tf, ag) => {
  ag.setThreadsCount(2);
  await tf.setBackend('wasm');
  console.log(JSON.stringify(await (${main})(tf, ag, ${render})));
}`;
export const run = (name, main, options, files) =>
  visit(scriptSite(name, logging(main), files), options);
