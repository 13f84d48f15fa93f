// `npm start` tries an ONNX model if it is given one, and otherwise draws a spectrogram.
// The loader refuses an .ort file, but can say what it is.
const hasModel = process.argv.slice(2).some((word) => /\.(onnx|ort)$/i.test(word));
await (hasModel ? import('./start/model.js') : import('./start/spectrogram.js'));

export {};
