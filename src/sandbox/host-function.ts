/** Makes a JavaScript function fit for a WebAssembly table, so that C can call it through a pointer. */

import { joinBytes } from '../core/bytes';
import { sized } from './meter';

const TYPES = { i32: 0x7f, i64: 0x7e };
const HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const [TYPE_SECTION, IMPORT_SECTION, EXPORT_SECTION] = [1, 2, 7];
const FUNCTION_TYPE = 0x60;
/** The name `f`, and what it names: a function, with the index 0. */
const [NAME, FIRST_FUNCTION] = [
  [1, 0x66],
  [0, 0],
];

type Types = (keyof typeof TYPES)[];

/** A table takes only what a module exports, so this passes `body` through one that imports it and exports it again. */
export function hostFunction(parameters: Types, results: Types, body: CallableFunction): WebAssembly.ExportValue {
  const list = (types: Types): Uint8Array => sized(types.map((type) => TYPES[type]));
  const section = (id: number, item: number[]): Uint8Array => joinBytes([[id], sized([1, ...item])]);
  const bytes = joinBytes([
    HEADER,
    section(TYPE_SECTION, [FUNCTION_TYPE, ...list(parameters), ...list(results)]),
    section(IMPORT_SECTION, [...NAME, ...NAME, ...FIRST_FUNCTION]),
    section(EXPORT_SECTION, [...NAME, ...FIRST_FUNCTION]),
  ]);
  return new WebAssembly.Instance(new WebAssembly.Module(bytes), { f: { f: body } }).exports.f;
}
