import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';

const isUnder = (folder: string, file: string) =>
  path.relative(folder, file).split(path.sep)[0] !== '..';

/** Reads each location when the loader asks for it. A model may name only files under its folder. */
export class FilesBesideModel extends Map<string, Uint8Array> {
  constructor(private readonly modelFile: string) {
    super();
  }

  override get(location: string): Uint8Array | undefined {
    if (!this.has(location)) this.set(location, readFileSync(this.find(location)));
    return super.get(location);
  }

  private find(location: string): string {
    const folder = path.dirname(this.modelFile);
    const file = path.resolve(folder, location);
    const outside = new Error(`its external data '${location}' is outside the model's folder`);
    if (!isUnder(folder, file)) throw outside;
    if (!existsSync(file) || !statSync(file).isFile())
      throw new Error(`its external data is missing: download it too, as ${file}`);
    // A download cache may keep a model and its data as links into one other folder.
    const realFolders = [realpathSync(folder), path.dirname(realpathSync(this.modelFile))];
    if (!realFolders.some((real) => isUnder(real, realpathSync(file)))) throw outside;
    return file;
  }
}
