// Jest's jsdom has no TextDecoder, which protobuf needs as soon as a schema is imported.
import { configureTextEncoding } from '@bufbuild/protobuf/wire';

const escaped = (byte: number) => `%${byte.toString(16).padStart(2, '0')}`;

function refuseToWrite(): never {
  throw new Error('This copy of protobuf only reads.');
}

if (typeof TextDecoder === 'undefined') {
  configureTextEncoding({
    decodeUtf8: (bytes) => decodeURIComponent(Array.from(bytes, escaped).join('')),
    encodeUtf8: refuseToWrite,
    checkUtf8: () => true,
  });
}
