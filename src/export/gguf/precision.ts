/** The number formats of a GGUF file's matrices. The page and the command line list them before they load the rest. */
export const PRECISIONS = ['f16', 'q8_0'] as const;
export type Precision = (typeof PRECISIONS)[number];
