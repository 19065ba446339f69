/** Times a whole training step, by the host's clock, on several choices of kernels. */
import type { Policy } from '../../src/model/policy';
import { imitation } from '../../src/rl/losses';
import type { KernelChoice } from '../../src/tensor/webgpu/choice';
import type { Model } from './models';
import { requestsOf, signal, withPolicy } from './policy';
import type { Report, Row } from './report';

const SIZES = {
  full: { tasks: 4, rollouts: 8, prompt: 512, reply: 64 },
  small: { tasks: 2, rollouts: 6, prompt: 24, reply: 8 },
};
type Size = typeof SIZES.full;

/** The tests' bound on the mean difference between the sampler's log-probabilities and the learner's. */
const MOST_GAP = 0.005;
/** On the largest difference between two choices' log-probabilities of one prompt. */
const MOST_DIFFERENCE = 0.001;

async function seconds<Result>(work: () => Promise<Result>): Promise<[number, Result]> {
  const start = performance.now();
  const result = await work();
  return [(performance.now() - start) / 1000, result];
}

async function step(
  { sampler, learner }: Policy,
  model: Model,
  size: Size,
): Promise<Row & { gap: number; gradNorm: number }> {
  const requests = requestsOf(model, size, size.reply);
  const drawnTokens = requests.length * size.reply;
  // One token of each task puts its prompt in the cache.
  const [prefill] = await seconds(() => sampler.sample(requestsOf(model, { ...size, rollouts: 1 }, 1), signal));
  const [decode, drawn] = await seconds(() => sampler.sample(requests, signal));
  const targets = Int32Array.from({ length: size.reply }, (_, i) => size.prompt + i);
  const batch = drawn.map(({ tokens }, i) => ({ tokens: Int32Array.of(...requests[i].tokens, ...tokens), targets }));
  const [learn, { scores }] = await seconds(() =>
    learner.accumulate(batch, 1, (logprobs) => imitation(logprobs, drawnTokens)),
  );
  const [update, { gradNorm }] = await seconds(() => learner.apply(1e-5));
  const gaps = drawn.flatMap(({ logprobs }, i) =>
    Array.from(logprobs, (logprob, t) => Math.abs(logprob - scores[i].logprobs[t])),
  );
  return {
    'step s': prefill + decode + learn + update,
    'prefill s': prefill,
    'decode s': decode,
    'tokens/s': drawnTokens / decode,
    'learn s': learn,
    'update s': update,
    gap: gaps.reduce((a, b) => a + b) / gaps.length,
    gradNorm,
  };
}

export async function runSteps(
  model: Model,
  choices: Record<string, KernelChoice>,
  small: boolean,
  report: Report,
): Promise<void> {
  const size = SIZES[small ? 'small' : 'full'];
  const { tasks, rollouts, prompt, reply } = size;
  report.section(
    `A step of ${model.name}: ${tasks} tasks x ${rollouts} rollouts, prompts of ${prompt}, replies of ${reply}`,
  );
  const [{ tokens }] = requestsOf(model, size, 1);
  const probe = [{ tokens, targets: Int32Array.from({ length: 16 }, (_, i) => prompt - 16 + i) }];
  let firstScores: Float32Array | undefined;
  for (const [choice, kernelChoice] of Object.entries(choices)) {
    await report.attempt(choice, () =>
      withPolicy({ model, kernelChoice, episodes: tasks * rollouts }, async (policy) => {
        const [{ logprobs }] = await policy.learner.score(probe, 1);
        firstScores ??= logprobs;
        const difference = Math.max(...firstScores.map((first, i) => Math.abs(first - logprobs[i])));
        await step(policy, model, size); // It compiles and allocates.
        const row = await step(policy, model, size);
        report.row({ choice, ...row });
        if (!(row.gap < MOST_GAP)) report.fail(`${choice}: the sampler and the learner differ by ${row.gap}`);
        if (!(row.gradNorm > 0)) report.fail(`${choice}: the gradient's norm is ${row.gradNorm}`);
        if (!(difference < MOST_DIFFERENCE))
          report.fail(`${choice}: log-probabilities differ from the first choice's by ${difference}`);
      }),
    );
  }
}
