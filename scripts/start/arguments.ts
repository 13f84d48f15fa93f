import path from 'node:path';
import { type ParseArgsConfig, parseArgs } from 'node:util';
import { stop } from '../lib/shell.js';

const USAGE = `usage: npm start -- [--mel] [recording.wav [picture.png]]
       npm start -- model.onnx [--shape input=1,576] [--length batch=4] [--value sr=16000]`;

export function stopWithUsage(cause: string): never {
  stop(`${cause}\n${USAGE}`);
}

/** npm runs scripts in the project's folder, so paths are resolved from where the user ran npm. */
export const fromUser = (file: string) => path.resolve(process.env.INIT_CWD ?? '.', file);

export function readArguments<const Options extends ParseArgsConfig['options']>(
  options: Options,
  mostFiles: number,
) {
  try {
    const parsed = parseArgs({ allowPositionals: true, options });
    const extra = parsed.positionals[mostFiles];
    return extra === undefined ? parsed : stopWithUsage(`Unexpected argument '${extra}'`);
  } catch (error) {
    stopWithUsage((error as Error).message);
  }
}
