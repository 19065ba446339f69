/** The format for base models: a transcript with labels, where the end-of-text token ends the model's turn. */
import type { TemplateSource } from './files';

export const PLAIN_TEMPLATE: TemplateSource = {
  file: 'The plain format',
  text: String.raw`{{- bos_token }}
{%- for message in messages %}
  {{- ('' if loop.first else '\n\n') + message.role | capitalize + ': ' + message.content }}
  {%- if message.role == 'assistant' %}{{ eos_token }}{% endif %}
{%- endfor %}
{%- if add_generation_prompt %}{{ '\n\nAssistant:' }}{% endif %}`,
};

/** Until it learns to stop, a base model writes the other side's turns too. They are no part of its action. */
export function withoutInventedTurns(turn: string): string {
  return turn.split(/\n\n(?:System|User|Assistant):/, 1)[0];
}
