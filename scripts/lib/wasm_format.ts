// The little of WebAssembly's binary format that ordering functions takes.

const CUSTOM_SECTION = 0;
const IMPORT_SECTION = 2;
const CODE_SECTION = 10;
const FUNCTION_IMPORT = 0;
const FUNCTION_NAMES = 1;

/** Reads unsigned LEB128 numbers, and blocks that start with their length. */
class Reader {
  constructor(
    private readonly bytes: Buffer,
    private at = 0,
  ) {}

  get isDone(): boolean {
    return this.at >= this.bytes.length;
  }

  number(): number {
    const byte = this.bytes[this.at++];
    return byte < 128 ? byte : byte - 128 + 128 * this.number();
  }

  block(): Buffer {
    const length = this.number();
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }
}

const number = (value: number): number[] =>
  value < 128 ? [value] : [128 + (value % 128), ...number(Math.floor(value / 128))];
const block = (bytes: number[]) => [...number(bytes.length), ...bytes];
const text = (value: string) => block([...Buffer.from(value)]);

function sectionsOf(binary: Buffer, wantedId: number): Reader[] {
  const sections: Reader[] = [];
  for (const reader = new Reader(binary, 8); !reader.isDone; ) {
    const [id, contents] = [reader.number(), reader.block()];
    if (id === wantedId) sections.push(new Reader(contents));
  }
  return sections;
}

export function functionBodies(binary: Buffer): Buffer[] {
  const [code] = sectionsOf(binary, CODE_SECTION);
  return Array.from({ length: code.number() }, () => code.block());
}

/** Imported functions come first in the numbering. */
export function importedFunctionCount(binary: Buffer): number {
  const [imports] = sectionsOf(binary, IMPORT_SECTION);
  let count = 0;
  for (let left = imports.number(); left > 0; left--) {
    const [, , kind] = [imports.block(), imports.block(), imports.number()];
    // A function has its type. The only other import is a shared memory, with flags and two sizes.
    for (let fields = kind === FUNCTION_IMPORT ? 1 : 3; fields > 0; fields--) imports.number();
    if (kind === FUNCTION_IMPORT) count++;
  }
  return count;
}

export function hasNames(binary: Buffer): boolean {
  return sectionsOf(binary, CUSTOM_SECTION).some((section) => `${section.block()}` === 'name');
}

/** `names` has one for each function, the imported ones too. */
export function withFunctionNames(binary: Buffer, names: string[]): Buffer {
  const map = [
    ...number(names.length),
    ...names.flatMap((name, i) => [...number(i), ...text(name)]),
  ];
  const section = block([...text('name'), FUNCTION_NAMES, ...block(map)]);
  return Buffer.concat([binary, Buffer.from([CUSTOM_SECTION, ...section])]);
}
