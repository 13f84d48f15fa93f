import { filesUnder } from './shell.js';

export function cppFiles(): string[] {
  return filesUnder(['src', 'bindings', 'tests/cpp'], /\.(h|cpp)$/);
}
