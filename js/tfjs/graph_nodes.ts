// tfjs-converter hands a custom op its text in lower case, and its dtypes as tfjs's nearest. This
// reads what is lost from the node that the converter keeps in an undocumented member.
import { util } from '@tensorflow/tfjs-core';

interface ConverterNode {
  name: string;
  inputs: { op: string }[];
  /** As in model.json: text is base64 or a list of bytes, and a dtype is a name or a number. */
  rawAttrs: Record<
    string,
    { s?: string | number[]; i?: string | number; type?: string | number } | undefined
  >;
}

function converterNodeOf(node: object): ConverterNode {
  const found = (node as { node?: Partial<ConverterNode> }).node;
  if (found?.rawAttrs && found.inputs) return found as ConverterNode;
  throw new Error(
    'registerGraphOps: this tfjs-converter lacks node.rawAttrs. Install the version of tfjs-core.',
  );
}

/** A text attribute, with its capitals. */
export function exactText(node: object, name: string): string {
  const text = converterNodeOf(node).rawAttrs[name]?.s ?? [];
  const bytes = typeof text === 'string' ? Array.from(atob(text), (c) => c.charCodeAt(0)) : text;
  return util.decodeString(Uint8Array.from(bytes));
}

/** A dtype attribute, as a name or a number of TensorFlow's `DataType`. */
export const exactDtype = (node: object, name: string): string | number | undefined =>
  converterNodeOf(node).rawAttrs[name]?.type;

export const isConstantInput = (node: object, index: number): boolean =>
  converterNodeOf(node).inputs[index]?.op === 'Const';

export const nameOf = (node: object): string => converterNodeOf(node).name;

/** An object that identifies a node: it is the same at every run, and differs between loaded models. */
export const identityOf = (node: object): object => converterNodeOf(node);

/** An integer attribute with all of its 64 bits, or 0 if it is absent. */
export const exactInteger = (node: object, name: string): bigint =>
  BigInt(converterNodeOf(node).rawAttrs[name]?.i ?? 0);
