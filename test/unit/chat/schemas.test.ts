/** A model is shown all that its calls are checked against. */
import { Template } from '@huggingface/jinja';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { soleString } from '../../../src/chat/sketch';
import { describeTools } from '../../../src/chat/text-tools';
import { TEXT_TOOLS_TEMPLATE } from '../../../src/chat/text-tools-template';
import { toolbox } from '../../../src/envs/tools';
import { filesOf, formatOf, user } from './fixtures';

const boxOf = (parameters) => toolbox({ feed: { description: 'Feed.', parameters, run: (args) => args } });
const listed = (parameters) => describeTools([], boxOf(parameters).schemas)[0].content;
const call = (parameters, args) => boxOf(parameters).call({ name: 'feed', arguments: args }, {} as never);

test.each(['$defs', 'definitions'])('what %s names is shown and enforced', (key) => {
  const parameters = {
    [key]: {
      Diet: { enum: ['seed', 'fish'], type: 'string' },
      Pet: { type: 'object', properties: { diet: { $ref: `#/${key}/Diet` } }, required: ['diet'] },
    },
    type: 'object',
    properties: { pet: { $ref: `#/${key}/Pet` }, grams: { type: 'integer', minimum: 5, title: 'Grams' } },
    required: ['pet'],
  };
  expect(listed(parameters)).toBe(
    'Tools:\n<feed>{"pet":Pet,"grams"?:integer(minimum=5)}</feed> Feed.\n  Diet: "seed"|"fish"\n  Pet: {"diet":Diet}',
  );
  expect(call(parameters, { pet: { diet: 'fish' } })).toEqual({ pet: { diet: 'fish' } });
  expect(call(parameters, { pet: { diet: 'hay' } })).toMatchObject({ $reply: { isError: true } });
});

test('the choices of a bare string are shown as they are written', () => {
  expect(listed({ diet: ['seed', 'fish'] })).toBe('Tools:\n<feed>diet</feed> Feed.\n  diet: seed|fish');
});

test('Python’s names of types are read, and a parameter named type is left alone', () => {
  const properties = {
    grams: { type: 'float' },
    days: { type: 'tuple', items: { type: 'int' } },
    type: { type: 'any' },
  };
  const parameters = { type: 'dict', properties, required: ['grams'] };
  expect(listed(parameters)).toContain('{"grams":number,"days"?:[integer],"type"?:any}');
  expect(call(parameters, { grams: 0.5 })).toEqual({ grams: 0.5 });
  expect(call(parameters, { grams: 'some' })).toMatchObject({ $reply: { isError: true } });
  expect(listed({ type: 'string', properties: 'object' })).toContain('{"type":string,"properties":object}');
});

test('a template that shows a tool without its parameters gets tools as text', () => {
  const files = filesOf('thinking');
  const chatTemplate = JSON.parse(files.tokenizerConfig).chat_template.replace(
    'tool | tojson',
    'tool.function.description',
  );
  const format = formatOf({ ...files, chatTemplate });
  expect(format.decode(format.begin([user('Go')], boxOf({ grams: 'integer' }).schemas))).toContain('{"grams":integer}');
});

const count = fc.integer({ min: 1, max: 9 });
const word = fc.constantFrom('a', 'b|c', 'é"');
const some = (required, optional) =>
  fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required), noNullPrototype: true });
const typed = (type: string, rules, required = {}) =>
  some({ type: fc.constantFrom<unknown>(type, type, [type, 'null']), ...required }, rules);

const { any: anySchema, object: anyObject } = fc.letrec((tie) => {
  const list = fc.array(tie('any'), { minLength: 1, maxLength: 2 });
  const fields = fc.dictionary(fc.constantFrom('n', 'type', 'items'), tie('any'), {
    maxKeys: 2,
    noNullPrototype: true,
  });
  const inObject = {
    additionalProperties: tie('any'),
    minProperties: count,
    propertyNames: some({ pattern: word }, {}),
  };
  return {
    object: fc
      .tuple(typed('object', inObject, { properties: fields }), count)
      .map(([schema, n]) => ({ ...schema, required: Object.keys(schema.properties).slice(0, n % 3) })),
    any: fc.oneof(
      { maxDepth: 2 },
      fc.oneof(
        typed('string', { minLength: count, maxLength: count, pattern: word, format: fc.constant('date') }),
        typed('integer', { minimum: count, exclusiveMaximum: count, multipleOf: count }),
        some({ enum: fc.array(fc.oneof(word, count), { minLength: 1, maxLength: 2 }) }, {}),
        some({ type: fc.constant('string'), enum: fc.array(word, { minLength: 1, maxLength: 2 }) }, {}),
        some({ const: word }, {}),
        some({ $ref: fc.constantFrom('#/$defs/A', '#/$defs/B') }, {}),
      ),
      tie('object'),
      typed('object', { ...inObject, patternProperties: some({ '^x': tie('any') }, {}) }),
      typed('array', {
        items: tie('any'),
        prefixItems: list,
        contains: tie('any'),
        maxItems: count,
        uniqueItems: fc.boolean(),
      }),
      ...['anyOf', 'oneOf', 'allOf'].map((key) => some({ [key]: list }, { type: fc.constant('integer') })),
    ),
  };
});
const anyParameters = fc
  .tuple(anyObject, anySchema)
  .map(([schema, A]) => ({ ...(schema as object), type: 'object', $defs: { A, B: { type: 'boolean' } } }));

/** Each copy of `value` in which one number, word or flag is another, or one required name is not required. */
function* changes(value, key = '') {
  if (key === 'required') for (const name of value) yield value.filter((other) => other !== name);
  else if (typeof value === 'object') {
    for (const [name, inner] of Object.entries(value)) {
      // The choices say what their type is.
      if (name === 'type' && 'enum' in value) continue;
      for (const other of changes(inner, Array.isArray(value) ? key : name))
        yield Object.assign(structuredClone(value), { [name]: other });
    }
  } else if (key === 'type') yield value === 'number' ? 'boolean' : 'number';
  else if (key === '$ref') yield value.endsWith('A') ? '#/$defs/B' : '#/$defs/A';
  else yield typeof value === 'boolean' ? !value : value + 1;
}

test('any change to a schema that is enforced changes what the model is shown', { tags: 'slow' }, () => {
  const native = formatOf(filesOf('tagged'));
  const asText = (parameters) => describeTools([], [{ name: 'feed', description: '', parameters }])[0].content;
  let compared = 0;
  fc.assert(
    fc.property(anyParameters, (parameters) => {
      const { schemas } = boxOf(parameters);
      const shown = asText(schemas[0].parameters);
      for (const changed of changes(parameters)) {
        // A bare string is always given, so it is no matter whether it is required.
        const isBare = soleString(parameters) && changed.required.length < parameters.required.length;
        if (changed.type !== 'object' || isBare) continue;
        expect(asText(changed), JSON.stringify(changed)).not.toBe(shown);
        compared++;
      }
      expect(native.decode(native.begin([user('Go')], schemas)).replaceAll(' ', '')).toContain(
        JSON.stringify(parameters),
      );
    }),
    { seed: 1, numRuns: 100 },
  );
  expect(compared).toBeGreaterThan(1000);
});

test('the exported template shows any schema in the same words', () => {
  const template = new Template(`${TEXT_TOOLS_TEMPLATE}{{ messages[0]['content'] }}`);
  fc.assert(
    fc.property(anyParameters, (parameters) => {
      expect(template.render({ messages: [user('Go')], tools: boxOf(parameters).schemas })).toBe(listed(parameters));
    }),
    { seed: 1, numRuns: 100 },
  );
});
