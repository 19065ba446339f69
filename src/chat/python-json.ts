/**
 * Carries JSON through a template so that it comes out as Python would write it.
 *
 * JavaScript moves keys like "2" to the front of an object, and has its own spelling of numbers (1 for 1.0, 1e-7 for
 * 1e-07). Such keys and numbers travel as tagged strings, and `untagJson` takes the tags off the rendered text.
 */
import type { Json } from '../core/json';
import { ESCAPE, Shield } from './shield';

const KEY = `${ESCAPE}\uFDD1`;
const NUMBER = `${ESCAPE}\uFDD2`;
const TAGGED = new RegExp(`${KEY}|("?)${NUMBER}([^${ESCAPE}]+)${NUMBER}\\1`, 'g');
const STRING_OR_NUMBER = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*/g;

/** The value of valid JSON text, with its strings hidden by `shield`. */
export function tagJson(json: string, shield: Shield): Json {
  const tagged = json.replace(STRING_OR_NUMBER, (literal, quoted?: string, colon = '') => {
    if (quoted === undefined) {
      const python = pythonNumber(literal);
      return python === String(Number(literal)) ? python : `"${NUMBER}${python}${NUMBER}"`;
    }
    const text = shield.hide(JSON.parse(quoted));
    return JSON.stringify(colon && /^\d+$/.test(text) ? KEY + text : text) + colon;
  });
  return JSON.parse(tagged);
}

export function untagJson(rendered: string): string {
  return rendered.replace(TAGGED, '$2');
}

const TAG_SHIELD = new Shield([]);

/** Valid JSON text as Python writes it without spaces. */
export function compactJson(json: string): string {
  return TAG_SHIELD.reveal(untagJson(JSON.stringify(tagJson(json, TAG_SHIELD))));
}

/** `json.dumps(json.loads(literal))` */
function pythonNumber(literal: string): string {
  if (/^-?\d+$/.test(literal)) return BigInt(literal).toString();
  const value = Number(literal);
  if (!Number.isFinite(value)) return String(value);
  if (Object.is(value, -0)) return '-0.0';
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e16)) return value.toExponential().replace(/e([+-])(\d)$/, 'e$10$2');
  return Number.isInteger(value) ? value.toFixed(1) : String(value);
}
