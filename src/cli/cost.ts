import { countsText } from '../core/counts';
import type { CostEvent } from '../run/endpoint-eval';

const figure = (value: number): string => value.toLocaleString('en', { maximumFractionDigits: 0 });
const money = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 4 });

/** For people. */
export function costLines(event: CostEvent): string {
  const { model, solved, requests, inputTokens, outputTokens, tokensPerSolved, cost, costPerSolved } = event;
  const tasks = countsText({ counted: event.tasks, leftOut: event.faults }, 'task');
  const done = `${model} solved ${solved} of ${tasks}, with ${requests} requests.`;
  if (inputTokens === null || outputTokens === null)
    return `${done} The endpoint did not report the tokens of them all, so the cost is not known.`;
  const priced = (amount: number | null): string => (amount === null ? '' : `, costing ${money(amount)}`);
  return [
    `${done} In all: ${figure(inputTokens)} tokens in and ${figure(outputTokens)} out${priced(cost)}.`,
    tokensPerSolved !== null && `For each solved task: ${figure(tokensPerSolved)} tokens${priced(costPerSolved)}.`,
    cost === null && 'For a cost, set endpoint.inputPrice and endpoint.outputPrice.',
  ]
    .filter(Boolean)
    .join('\n');
}
