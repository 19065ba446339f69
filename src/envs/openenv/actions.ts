/** How a model acts on an OpenEnv server, read from the JSON Schema of the server's actions. */
import type { ToolSchema } from '../../core/environment';
import { type JsonObject, objectIn } from '../../core/json';

export interface Controls {
  /** The field that takes a turn of text. Without one, such a turn ends the episode. */
  text?: string;
  /** The server has tools of its own, under `list_tools` and `call_tool`. */
  hasTools: boolean;
  /** It grades an unfinished episode on `{"type": "finish"}`, as `rehearse serve` does. */
  finishes: boolean;
  /** Where an action is neither text nor a tool call, the model gets one tool whose arguments are the action. */
  act?: ToolSchema;
  /** Every field that an action may have. */
  fields: string[];
}

/** The schema, and each of the alternatives that it allows. */
function formsOf(schema: JsonObject, root: JsonObject, depth = 0): JsonObject[] {
  const { $ref, anyOf, oneOf } = schema;
  const inner = typeof $ref === 'string' ? [objectIn(root.$defs)[$ref.replace('#/$defs/', '')]] : (anyOf ?? oneOf);
  if (!Array.isArray(inner) || depth > 3) return [schema];
  return [schema, ...inner.flatMap((each) => formsOf(objectIn(each), root, depth + 1))];
}

/** Every action inherits `metadata`, which is not for the model. */
function propertiesOf(form: JsonObject): JsonObject {
  const { metadata: _metadata, ...own } = objectIn(form.properties);
  return own;
}

/** The one field that must be given, if it takes any text. */
function textField(form: JsonObject, root: JsonObject): string | undefined {
  const properties = propertiesOf(form);
  const required = Array.isArray(form.required) ? form.required.map(String) : [];
  const optional = 'message' in properties ? ['message'] : Object.keys(properties);
  const [name, ...more] = required.length > 0 ? required : optional;
  if (name === undefined || more.length > 0) return undefined;
  const isText = (each: JsonObject): boolean => each.type === 'string' && !('enum' in each || 'const' in each);
  return name !== 'tool_name' && formsOf(objectIn(properties[name]), root).some(isText) ? name : undefined;
}

export function controlsOf(schema: JsonObject): Controls {
  const forms = formsOf(schema, schema);
  const fields = forms.flatMap((form) => Object.keys(propertiesOf(form)));
  const text = forms.map((form) => textField(form, schema)).find(Boolean);
  const types = forms.flatMap((form) => {
    const type = objectIn(propertiesOf(form).type);
    return type.enum ?? type.const ?? [];
  });
  // The base class of actions has no field, and a server that declares it takes tool calls.
  const hasTools = fields.length === 0 || types.includes('call_tool') || types.includes('list_tools');
  const finishes = types.includes('list_tools') && types.includes('finish');
  if (text !== undefined || hasTools) return { text, hasTools, finishes, fields };
  const { title: _title, description, ...rest } = schema;
  const parameters = { ...rest, type: 'object', properties: propertiesOf(schema) };
  const about = typeof description === 'string' ? description : 'Take an action.';
  return { hasTools, finishes, fields, act: { name: 'act', description: about, parameters } };
}
