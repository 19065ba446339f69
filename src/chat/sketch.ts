/**
 * A JSON Schema in few tokens, such as `{"path":string,"lines"?:[integer(minimum=1)]}`. It leaves out descriptions, and
 * nothing that restricts a value: a keyword that has no short form follows in parentheses, as JSON.
 */
import { isJsonObject, type Json, type JsonObject, objectIn } from '../core/json';
import { compactJson } from './python-json';

/** The keywords that restrict a value. */
export const RULES = `$ref type const enum anyOf oneOf allOf not if then else minimum maximum exclusiveMinimum
  exclusiveMaximum multipleOf minLength maxLength pattern format items prefixItems additionalItems unevaluatedItems minItems
  maxItems uniqueItems contains minContains maxContains properties required additionalProperties patternProperties
  propertyNames unevaluatedProperties minProperties maxProperties dependentRequired dependentSchemas`.split(/\s+/);

interface Outline {
  text: string;
  /** The keywords that `text` stands for. */
  covers: string[];
  isChoice?: boolean;
}

const json = (value: Json): string => compactJson(JSON.stringify(value));

const choice = (texts: string[], covers: string[]): Outline => ({
  text: texts.join('|') || 'never',
  covers,
  isChoice: texts.length > 1,
});

const requiredBy = ({ required }: JsonObject): Json[] => (Array.isArray(required) ? required : []);

function fields(schema: JsonObject): string {
  const each = Object.entries(objectIn(schema.properties)).map(
    ([name, field]) => `${json(name)}${requiredBy(schema).includes(name) ? '' : '?'}:${sketch(field)}`,
  );
  return `{${each.join(',')}}`;
}

/** A list of fields already tells the model to write no others. */
function coveredByFields(schema: JsonObject): string[] {
  const names: Json[] = Object.keys(objectIn(schema.properties));
  return [
    'properties',
    ...(requiredBy(schema).every((name) => names.includes(name)) ? ['required'] : []),
    ...(typeof schema.additionalProperties === 'boolean' ? ['additionalProperties'] : []),
  ];
}

function ofTypes(schema: JsonObject): Outline {
  const covers = ['type'];
  const texts = [schema.type ?? 'object'].flat().map((type) => {
    if (type === 'object' && 'properties' in schema) {
      covers.push(...coveredByFields(schema));
      return fields(schema);
    }
    if (type !== 'array' || 'prefixItems' in schema || Array.isArray(schema.items)) return String(type);
    covers.push('items');
    return `[${sketch(schema.items)}]`;
  });
  return choice(texts, covers);
}

function outline(schema: JsonObject): Outline {
  const { $ref, enum: values, anyOf } = schema;
  if (typeof $ref === 'string')
    return { text: $ref.replace('#/$defs/', '').replace('#/definitions/', ''), covers: ['$ref'] };
  if (Array.isArray(values)) return choice(values.map(json), ['enum', 'type']);
  if (schema.const !== undefined) return { text: json(schema.const), covers: ['const', 'type'] };
  if ('type' in schema || 'properties' in schema) return ofTypes(schema);
  if (Array.isArray(anyOf)) return choice(anyOf.map(sketch), ['anyOf']);
  const key = ['oneOf', 'allOf'].find((name) => Array.isArray(schema[name]));
  if (key) return { text: `${key}(${(schema[key] as Json[]).map(sketch).join(',')})`, covers: [key] };
  return { text: 'any', covers: [] };
}

function withRules(schema: JsonObject, { text, covers, isChoice }: Outline): string {
  const rules = Object.entries(schema)
    .filter(
      ([key, value]) =>
        value !== undefined &&
        RULES.includes(key) &&
        !covers.includes(key) &&
        !(key === 'additionalProperties' && value === true),
    )
    .map(([key, value]) => `${key}=${json(value)}`);
  return rules.length === 0 ? text : `${isChoice ? `(${text})` : text}(${rules.join(',')})`;
}

function sketch(schema: Json | undefined): string {
  if (schema === false) return 'never';
  return isJsonObject(schema) ? withRules(schema, outline(schema)) : 'any';
}

/** The name of the only parameter, if that is a string. Such a tool takes it bare. */
export function soleString({ properties }: JsonObject): string | undefined {
  const [first, second] = Object.entries(objectIn(properties));
  return first && !second && objectIn(first[1]).type === 'string' ? first[0] : undefined;
}

/** What stands between a tool's tags. */
export function sketchArguments(parameters: JsonObject): string {
  const text = soleString(parameters) ?? fields(parameters);
  return withRules(parameters, { text, covers: ['type', ...coveredByFields(parameters)] });
}

/** A bare string is written without quotes, so its choices are too, unless that would blur them. */
function sketchBare(field: JsonObject): string {
  const text = sketch(field);
  const isPlain = Array.isArray(field.enum) && !json(field.enum).includes('|') && !text.includes('\\');
  return isPlain ? text.replaceAll('"', '') : text;
}

/** What each name in `sketchArguments` stands for. Schemas go by name, since one may be used often or hold itself. */
export function sketchNames(parameters: JsonObject): string[] {
  const sole = soleString(parameters);
  const field = objectIn(sole !== undefined && objectIn(parameters.properties)[sole]);
  const named = [parameters.$defs, parameters.definitions].flatMap((each) => Object.entries(objectIn(each)));
  return [
    ...(sole === undefined || sketch(field) === 'string' ? [] : [`${sole}: ${sketchBare(field)}`]),
    ...named.map(([name, schema]) => `${name}: ${sketch(schema)}`),
  ];
}
