/** The part of the model card that says how to run a GGUF export. */
import type { AgentSpec } from '../../core/agent-spec';
import { GGUF_FILE } from './modelfile';

function aboutCalls(isNative: boolean): string {
  return isNative
    ? 'Send the contents of `tools.json` as `tools`, and calls come back as `tool_calls`.'
    : 'This model writes a call as text, such as `<search>words</search>`, which neither server parses. Send no `tools`, ' +
        'read the tags from `content`, and send the turn back as it came. `tools.json` has the schemas.';
}

export function ggufUsage({ tools, limits, varies, stopsAtResult }: AgentSpec, isNative: boolean): string[] {
  return [
    'In this folder, start either server. Each answers at `/v1/chat/completions`.',
    '',
    '```sh',
    `llama-server -m ${GGUF_FILE} --jinja --temp 0 --ctx-size ${limits.maxTokens} --n-predict ${limits.maxTurnTokens}`,
    'ollama create agent -f Modelfile && ollama run agent',
    '```',
    '',
    [
      'The job’s system message and tools apply unless a request brings its own.',
      varies && 'They differed from task to task, and these are the first task’s.',
      tools.length > 0 &&
        `${aboutCalls(isNative)} Your program runs them, and sends each reply with the role \`tool\`.`,
      `In training an episode had at most ${limits.maxTurns} turns, and replies were cut to ${limits.maxReplyTokens} tokens.`,
      stopsAtResult && 'It ended at the first reply that was neither an error nor empty, so take that as the answer.',
    ]
      .filter(Boolean)
      .join(' '),
  ];
}
