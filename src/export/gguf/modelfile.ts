/** The file from which `ollama create` makes a model. */
import type { LearnedFormat } from '../../chat/learn';
import type { AgentSpec } from '../../core/agent-spec';
import { goTemplate } from './go-template';

export const GGUF_FILE = 'model.gguf';

/** The stop tokens are in `model.gguf`. */
export function modelfile(format: LearnedFormat, spec: AgentSpec): string {
  return `FROM ./${GGUF_FILE}

# Greedy, and within the limits of training.
PARAMETER temperature 0
PARAMETER repeat_penalty 1
PARAMETER num_ctx ${spec.limits.maxTokens}
PARAMETER num_predict ${spec.limits.maxTurnTokens}

# The job's system message and tools are in the template, where any text can be escaped. A request may bring its own.
TEMPLATE """${goTemplate(format, spec)}"""
`;
}
