/** What `sketch.ts` does, as Jinja macros. Change the two together. */
import { RULES } from './sketch';

export const SKETCH_MACROS = String.raw`
{%- macro sketch_json(value) -%}{{- value | tojson(separators=[',', ':']) -}}{%- endmacro -%}
{%- macro sketch_fields(schema) -%}
  {{- '{' -}}
  {%- if 'properties' in schema and schema['properties'] is mapping -%}
    {%- for name, field in schema['properties'] | items -%}
      {{- ('' if loop.first else ',') + (name | tojson) -}}
      {{- ('' if 'required' in schema and schema['required'] is iterable and name in schema['required'] else '?') + ':' + sketch(field) -}}
    {%- endfor -%}
  {%- endif -%}
  {{- '}' -}}
{%- endmacro -%}
{%- macro sketch_rules(schema, outline, covers, has_fields, is_choice) -%}
  {%- set found = namespace(rules=[], covers=covers) -%}
  {%- if has_fields -%}
    {%- set found.stray = false -%}
    {%- for name in (schema['required'] if 'required' in schema and schema['required'] is iterable else []) -%}
      {%- if not ('properties' in schema and schema['properties'] is mapping and name in schema['properties']) -%}{%- set found.stray = true -%}{%- endif -%}
    {%- endfor -%}
    {%- set found.covers = covers + ['properties'] + ([] if found.stray else ['required']) -%}
  {%- endif -%}
  {%- for key, value in schema | items -%}
    {%- set is_implied = key == 'additionalProperties' and value is boolean and (value or has_fields) -%}
    {%- if key in ${JSON.stringify(RULES)} and key not in found.covers and not is_implied -%}
      {%- set found.rules = found.rules + [key + '=' + sketch_json(value)] -%}
    {%- endif -%}
  {%- endfor -%}
  {%- if found.rules -%}{{- ('(' + outline + ')' if is_choice else outline) + '(' + (found.rules | join(',')) + ')' -}}
  {%- else -%}{{- outline -}}
  {%- endif -%}
{%- endmacro -%}
{%- macro sketch(schema) -%}
  {%- if schema is boolean and not schema -%}never
  {%- elif schema is not mapping -%}any
  {%- else -%}
    {%- set found = namespace(texts=[], covers=[], has_fields=false) -%}
    {%- if '$ref' in schema and schema['$ref'] is string -%}
      {%- set found.texts = [schema['$ref'] | replace('#/$defs/', '') | replace('#/definitions/', '')] -%}
      {%- set found.covers = ['$ref'] -%}
    {%- elif 'enum' in schema and schema['enum'] is iterable -%}
      {%- for value in schema['enum'] -%}{%- set found.texts = found.texts + [sketch_json(value)] -%}{%- endfor -%}
      {%- set found.covers = ['enum', 'type'] -%}
    {%- elif 'const' in schema -%}
      {%- set found.texts = [sketch_json(schema['const'])] -%}
      {%- set found.covers = ['const', 'type'] -%}
    {%- elif 'type' in schema or 'properties' in schema -%}
      {%- set found.covers = ['type'] -%}
      {%- set types = schema['type'] if 'type' in schema and schema['type'] is not none else 'object' -%}
      {%- for kind in ([types] if types is string else types) -%}
        {%- if kind == 'object' and 'properties' in schema -%}
          {%- set found.texts = found.texts + [sketch_fields(schema)] -%}
          {%- set found.has_fields = true -%}
        {%- elif kind != 'array' or 'prefixItems' in schema or ('items' in schema and schema['items'] is not mapping and schema['items'] is iterable) -%}
          {%- set found.texts = found.texts + [kind] -%}
        {%- else -%}
          {%- set found.texts = found.texts + ['[' + sketch(schema['items'] if 'items' in schema else none) + ']'] -%}
          {%- set found.covers = ['type', 'items'] -%}
        {%- endif -%}
      {%- endfor -%}
    {%- elif 'anyOf' in schema -%}
      {%- for option in schema['anyOf'] -%}{%- set found.texts = found.texts + [sketch(option)] -%}{%- endfor -%}
      {%- set found.covers = ['anyOf'] -%}
    {%- elif 'oneOf' in schema or 'allOf' in schema -%}
      {%- set keyword = 'oneOf' if 'oneOf' in schema else 'allOf' -%}
      {%- for option in schema[keyword] -%}{%- set found.texts = found.texts + [sketch(option)] -%}{%- endfor -%}
      {%- set found.texts = [keyword + '(' + (found.texts | join(',')) + ')'] -%}
      {%- set found.covers = [keyword] -%}
    {%- else -%}
      {%- set found.texts = ['any'] -%}
    {%- endif -%}
    {{- sketch_rules(schema, (found.texts | join('|')) or 'never', found.covers, found.has_fields, found.texts | length > 1) -}}
  {%- endif -%}
{%- endmacro -%}
{%- macro sole_string(schema) -%}
  {%- if schema['properties'] is mapping and schema['properties'] | length == 1 -%}
    {%- for name, field in schema['properties'] | items -%}
      {%- if field is mapping and field['type'] is string and field['type'] == 'string' -%}{{- name -}}{%- endif -%}
    {%- endfor -%}
  {%- endif -%}
{%- endmacro -%}
{%- macro sketch_arguments(schema) -%}
  {{- sketch_rules(schema, sole_string(schema) or sketch_fields(schema), ['type'], true, false) -}}
{%- endmacro -%}
{%- macro sketch_names(schema) -%}
  {%- set sole = sole_string(schema) -%}
  {%- if sole -%}
    {%- set field = schema['properties'][sole] -%}
    {%- set shown = sketch(field) -%}
    {%- set is_plain = 'enum' in field and field['enum'] is iterable and '|' not in sketch_json(field['enum']) and '\\' not in shown -%}
    {%- if shown != 'string' -%}{{- '\n  ' + sole + ': ' + (shown | replace('"', '') if is_plain else shown) -}}{%- endif -%}
  {%- endif -%}
  {%- for keyword in ['$defs', 'definitions'] -%}
    {%- if keyword in schema and schema[keyword] is mapping -%}
      {%- for name, named in schema[keyword] | items -%}{{- '\n  ' + name + ': ' + sketch(named) -}}{%- endfor -%}
    {%- endif -%}
  {%- endfor -%}
{%- endmacro -%}`;
