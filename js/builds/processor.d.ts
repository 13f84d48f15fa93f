/** stream/processor.ts as the text of a script. */
export const PROCESSOR_SOURCE: string;
