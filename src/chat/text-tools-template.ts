/** What `text-tools.ts` does, in Jinja. It rewrites `messages` and leaves no `tools`. Change the two together. */
export const TEXT_TOOLS_TEMPLATE = String.raw`
{%- macro sketch_object(schema) -%}
  {{- '{' -}}
  {%- if schema['properties'] is mapping -%}
    {%- for name, field in schema['properties'] | items -%}
      {{- ('' if loop.first else ',') + (name | tojson) -}}
      {{- ('' if schema['required'] is defined and name in schema['required'] else '?') + ':' + sketch(field) -}}
    {%- endfor -%}
  {%- endif -%}
  {{- '}' -}}
{%- endmacro -%}
{%- macro sketch(schema) -%}
  {%- if schema is not mapping -%}any
  {%- elif 'enum' in schema -%}
    {%- for value in schema['enum'] -%}{{- ('' if loop.first else '|') + (value | tojson(separators=[',', ':'])) -}}{%- endfor -%}
  {%- elif 'anyOf' in schema -%}
    {%- for option in schema['anyOf'] -%}{{- ('' if loop.first else '|') + sketch(option) -}}{%- endfor -%}
  {%- elif 'properties' in schema -%}{{- sketch_object(schema) -}}
  {%- elif 'type' not in schema -%}any
  {%- elif schema['type'] == 'array' -%}{{- '[' + sketch(schema['items'] if 'items' in schema else none) + ']' -}}
  {%- elif schema['type'] is string -%}{{- schema['type'] -}}
  {%- else -%}{{- schema['type'] | join('|') -}}
  {%- endif -%}
{%- endmacro -%}
{%- macro sole_string(schema) -%}
  {%- if schema['properties'] is mapping and schema['properties'] | length == 1 -%}
    {%- for name, field in schema['properties'] | items -%}
      {%- if field is mapping and field['type'] == 'string' -%}{{- name -}}{%- endif -%}
    {%- endfor -%}
  {%- endif -%}
{%- endmacro -%}
{%- set text = namespace(functions=[], messages=[], list='Tools:', content='', parameter='', role='') -%}
{%- for tool in tools or [] -%}
  {%- set text.functions = text.functions + [tool['function'] if 'function' in tool else tool] -%}
{%- endfor -%}
{%- for tool in text.functions -%}
  {%- set schema = tool['parameters'] or {} -%}
  {%- set description = tool['description'] or '' -%}
  {%- set text.list = text.list + '\n<' + tool['name'] + '>' + (sole_string(schema) or sketch_object(schema)) + '</' + tool['name'] + '>' -%}
  {%- if description | trim -%}
    {%- set text.list = text.list + (' ' if description[:1] | trim else '  ') + (description.split() | join(' ')) -%}
  {%- endif -%}
{%- endfor -%}
{%- if tools and messages[0]['role'] != 'system' -%}
  {%- set text.messages = [{'role': 'system', 'content': text.list}] -%}
{%- endif -%}
{%- for message in messages -%}
  {%- set text.content = message['content'] or '' -%}
  {%- if tools and loop.first and message['role'] == 'system' -%}
    {%- set text.content = text.content + ('\n' if text.content else '') + text.list -%}
  {%- endif -%}
  {%- for entry in message['tool_calls'] or [] -%}
    {%- set used = entry['function'] if 'function' in entry else entry -%}
    {%- if used['arguments'] is not mapping -%}
      {{- raise_exception('Give the arguments of a tool call as an object, not as JSON text.') -}}
    {%- endif -%}
    {%- set text.parameter = '' -%}
    {%- for tool in text.functions -%}
      {%- if tool['name'] == used['name'] -%}{%- set text.parameter = sole_string(tool['parameters'] or {}) -%}{%- endif -%}
    {%- endfor -%}
    {%- set close = '</' + used['name'] + '>' -%}
    {%- set body = used['arguments'][text.parameter] if text.parameter else used['arguments'] | tojson(separators=[',', ':']) | replace(close, '<\\' + close[1:]) -%}
    {%- set text.content = text.content + ('\n' if text.content else '') + '<' + used['name'] + '>' + body + close -%}
  {%- endfor -%}
  {%- if message['role'] == 'tool' and text.role == 'tool' -%}
    {%- set text.messages = text.messages[:-1] + [{'role': 'user', 'content': text.messages[-1]['content'] + '\n\n' + text.content}] -%}
  {%- elif message['reasoning_content'] -%}
    {%- set text.messages = text.messages + [{'role': message['role'], 'content': text.content, 'reasoning_content': message['reasoning_content']}] -%}
  {%- else -%}
    {%- set text.messages = text.messages + [{'role': 'user' if message['role'] == 'tool' else message['role'], 'content': text.content}] -%}
  {%- endif -%}
  {%- set text.role = message['role'] -%}
{%- endfor -%}
{%- set messages = text.messages -%}
{%- set tools = none -%}`;
