/** A tool's parameters as a JSON Schema, whichever way they were written. */
import { isJsonObject, type Json, type JsonObject } from './json';

const SHORT_TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object'];

/** Types by the names that Python and Java give them, as BFCL and xLAM write them. */
const TYPE_NAMES = new Map(
  Object.entries({
    string: ['str', 'char'],
    number: ['float', 'double'],
    integer: ['int', 'long'],
    boolean: ['bool'],
    array: ['list', 'tuple', 'arraylist'],
    object: ['dict', 'hashmap'],
    null: ['none'],
    any: [],
  }).flatMap(([type, others]) => [type, ...others].map((name) => [name, type])),
);

/** Keywords whose value is a schema or a list of them, and keywords whose value has schemas by name. */
const NESTING =
  /^(items|prefixItems|additional(Items|Properties)|contains|propertyNames|not|if|then|else|(any|one|all)Of)$/;
const NAMING = /^(properties|patternProperties|\$defs|definitions)$/;

const OPTIONAL = /, *optional\b.*$/is;

/** `str, optional` is a string. */
function typeNamed(name: Json): Json {
  if (typeof name !== 'string') return name;
  const bare = name.replace(OPTIONAL, '');
  return TYPE_NAMES.get(bare.toLowerCase()) ?? bare;
}

/** As xLAM and Hermes mark an argument, where they give no list of the required ones. */
const isOptional = (kind: Json): boolean =>
  isJsonObject(kind) && (kind.required === false || OPTIONAL.test(String(kind.type)));

const mapValues = (object: JsonObject, change: (value: Json, key: string) => Json): JsonObject =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

/** Only where a schema stands, so a parameter or a default that is named `type` stays as it is. */
function withJsonTypes(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(withJsonTypes);
  if (!isJsonObject(schema)) return schema;
  const read = mapValues(schema, (value, key) => {
    if (key === 'type') return Array.isArray(value) ? value.map(typeNamed) : typeNamed(value);
    if (NAMING.test(key) && isJsonObject(value)) return mapValues(value, withJsonTypes);
    return NESTING.test(key) ? withJsonTypes(value) : value;
  });
  if ([read.type].flat().includes('any')) delete read.type;
  return read;
}

/** The short form may have parameters that are named `type` or `properties`, so their values decide. */
function isSchema({ type = null, properties, $ref, $schema, anyOf, oneOf, allOf }: JsonObject): boolean {
  if (typeNamed(type) === 'object' || typeof ($ref ?? $schema) === 'string') return true;
  if (type !== null) return Array.isArray(type) && type.includes('object') && isJsonObject(properties);
  if (isJsonObject(properties)) return Object.values(properties).every(isJsonObject);
  return [anyOf, oneOf, allOf].some((options) => Array.isArray(options) && options.some(isJsonObject));
}

/**
 * `given` is a JSON Schema, or arguments by name, each with a type, a list of choices or a schema.
 * `refuse` gets the rest of a sentence that begins with the place of the parameters.
 */
export function readParameters(given: unknown, refuse: (problem: string) => never): JsonObject {
  if (!isJsonObject(given)) return refuse(` must be an object, such as { id: 'integer' }.`);
  if (isSchema(given)) return withJsonTypes(given) as JsonObject;
  const properties = mapValues(given, (kind, name) => {
    if (isJsonObject(kind)) return withJsonTypes(kind);
    if (Array.isArray(kind) && kind.length > 0 && kind.every((each) => typeof each === 'string'))
      return { type: 'string', enum: kind };
    if (SHORT_TYPES.includes(kind as string)) return { type: kind };
    return refuse(
      `.${name} cannot be ${JSON.stringify(kind)?.slice(0, 80) ?? 'nothing'}. ` +
        `Give a JSON Schema, a list of strings, or one of: ${SHORT_TYPES.join(', ')}.`,
    );
  });
  return { type: 'object', properties, required: Object.keys(given).filter((name) => !isOptional(given[name])) };
}
