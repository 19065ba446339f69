import { SKETCH_MACROS } from './sketch-template';

/** What `text-tools.ts` does, in Jinja. It rewrites `messages` and leaves no `tools`. Change the two together. */
export const TEXT_TOOLS_TEMPLATE = String.raw`${SKETCH_MACROS}
{%- set text = namespace(functions=[], messages=[], list='Tools:', content='', parameter='', role='') -%}
{%- for tool in tools or [] -%}
  {%- set text.functions = text.functions + [tool['function'] if 'function' in tool else tool] -%}
{%- endfor -%}
{%- for tool in text.functions -%}
  {%- set schema = tool['parameters'] or {} -%}
  {%- set description = tool['description'] or '' -%}
  {%- set text.list = text.list + '\n<' + tool['name'] + '>' + sketch_arguments(schema) + '</' + tool['name'] + '>' -%}
  {%- if description | trim -%}
    {%- set text.list = text.list + ('' if description[:1] | trim else ' ') -%}
    {#- llama.cpp splits only at spaces, and keeps the empty words. -#}
    {%- for word in (description | replace('\n', ' ') | replace('\r', ' ') | replace('\t', ' ')).split() if word -%}
      {%- set text.list = text.list + ' ' + word -%}
    {%- endfor -%}
  {%- endif -%}
  {%- set text.list = text.list + sketch_names(schema) -%}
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
