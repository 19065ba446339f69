/** Scores sequences and gathers gradients. It knows no RL: the loss is given to it. */
import * as tf from '@tensorflow/tfjs';
import type { Learner, LearnerState, Loss, Sequence, TokenScores, Update } from '../core/policy';
import type { Backend } from '../tensor/backend';
import { activeDevice } from '../tensor/backend';
import { treeAttention } from '../tensor/ops/attention';
import { embed, takeRows } from '../tensor/ops/gather';
import { scoreTokens } from '../tensor/ops/head';
import { linear } from '../tensor/ops/linear';
import { rope } from '../tensor/ops/rope';
import { type Forest, packForests } from './forest';
import type { Parameters } from './parameters';
import type { Plan } from './plan';
import { checkTokens } from './shape';
import { type Context, finalNorm, runBlock, runBlocks, type Transformer } from './transformer';

/** A stretch of the model, and the prefixes of the keys of the weights in it. */
interface Stage {
  run(x: tf.Tensor2D): tf.Tensor;
  keys: string[];
}

/** What a pass over one forest leaves to be read: the loss, and its distinct targets' log-probabilities, entropies and any values. */
type Results = tf.Tensor[];

export class TreeLearner implements Learner {
  private lastTaped = false;

  constructor(
    private readonly model: Transformer,
    private readonly parameters: Parameters,
    private readonly plan: Plan,
    private readonly backend: Backend,
    /** Called before the learner takes memory or changes the weights. */
    private readonly releaseCache: () => void,
  ) {}

  async score(batch: readonly Sequence[], temperature: number, signal?: AbortSignal): Promise<TokenScores[]> {
    const pass = (forest: Forest, context: Context): Results => {
      const hidden = runBlocks(this.model, embed(this.model.embedding, forest.tokens), context);
      return [tf.scalar(0), ...this.scoreTargets(hidden, forest, temperature)];
    };
    return (await this.eachForest(batch, pass, signal)).scores;
  }

  accumulate(
    batch: readonly Sequence[],
    temperature: number,
    loss: Loss,
    signal?: AbortSignal,
  ): Promise<{ loss: number; scores: TokenScores[] }> {
    const pass = (forest: Forest, context: Context): Results => {
      const results: Results = [];
      const head = (hidden: tf.Tensor2D): tf.Scalar => {
        const scores = this.scoreTargets(hidden, forest, temperature);
        const [logprobs, , values] = scores;
        const total = loss(
          takeRows(logprobs, forest.targetOf),
          forest.members,
          values && takeRows(values, forest.targetOf),
        );
        results.push(...[total, ...scores].map((tensor) => tf.keep(tensor.clone())));
        return total;
      };
      const stages: Stage[] = [
        { run: () => embed(this.model.embedding, forest.tokens), keys: ['embedding.'] },
        ...this.model.blocks.map((_, layer) => ({
          run: (x: tf.Tensor2D) => runBlock(this.model, layer, x, context),
          keys: [`${layer}.`],
        })),
        { run: head, keys: ['finalNorm', 'critic', this.model.shape.tied ? 'embedding.' : 'head.'] },
      ];
      this.backpropagate(forest.tokens.length <= this.plan.tapeRows ? [joined(stages)] : stages);
      return results;
    };
    return this.eachForest(batch, pass, signal);
  }

  apply(learningRate: number): Promise<Update> {
    this.releaseCache();
    return this.parameters.apply(learningRate);
  }

  snapshot(): Promise<LearnerState> {
    return this.parameters.snapshot();
  }

  restore(state: LearnerState): void {
    this.releaseCache();
    this.parameters.restore(state);
  }

  /**
   * Rounding to integers turns the least difference into a large one, so the learner must then have the very keys and
   * values that the sampler had. The gradient passes as if nothing were rounded.
   */
  private asSampled(qkv: tf.Tensor2D): tf.Tensor2D {
    const { arithmetic, cacheFormat } = this.plan;
    if (arithmetic === 'int8' && cacheFormat === 'f16')
      activeDevice()?.integer?.roundAsCached(qkv, this.model.shape.heads);
    return qkv;
  }

  private scoreTargets(hidden: tf.Tensor2D, forest: Forest, temperature: number): tf.Tensor1D[] {
    const rows = finalNorm(this.model, takeRows(hidden, forest.targetRows));
    const { logprobs, entropies } = scoreTokens(rows, this.model.head, forest.targetTokens, temperature);
    const { critic } = this.model;
    return critic ? [logprobs, entropies, linear(rows.shape[0], () => rows, critic).flatten()] : [logprobs, entropies];
  }

  /** Keeps only each stage's input on the way forward, and goes back with one tape a stage, since tapes cannot nest. */
  private backpropagate(stages: Stage[]): void {
    const inputs: tf.Tensor2D[] = [tf.zeros([1, 1])]; // the first stage ignores its input
    for (const stage of stages.slice(0, -1))
      inputs.push(tf.tidy(() => stage.run(inputs[inputs.length - 1]) as tf.Tensor2D));
    let dy: tf.Tensor | undefined;
    for (let index = stages.length - 1; index >= 0; index--) {
      const { run, keys } = stages[index];
      const variables = [...this.parameters.variables]
        .filter(([key]) => keys.some((prefix) => key.startsWith(prefix)))
        .map(([, variable]) => variable);
      const x = inputs[index];
      const sources = index > 0 ? [...variables, x] : variables;
      if (sources.length === 0) continue;
      const above = dy;
      dy = tf.tidy(() => {
        const gradients = tf.grads(() => run(x))(sources, above);
        for (const [i, variable] of variables.entries()) this.parameters.addGradient(variable, gradients[i]);
        return gradients.at(variables.length);
      });
      tf.dispose([x, above]);
    }
  }

  private async eachForest(
    batch: readonly Sequence[],
    pass: (forest: Forest, context: Context) => Results,
    signal?: AbortSignal,
  ): Promise<{ loss: number; scores: TokenScores[] }> {
    const { model, plan, backend } = this;
    for (const { tokens } of batch) checkTokens(model.shape, tokens, plan.maxTokens - tokens.length);
    this.releaseCache();
    const scores: TokenScores[] = batch.map(({ targets: { length } }) => ({
      logprobs: new Float32Array(length),
      entropies: new Float32Array(length),
      ...(model.critic && { values: new Float32Array(length) }),
    }));
    let loss = 0;
    for (const forest of packForests(batch, plan.microBatchRows, backend.bucket)) {
      await backend.settle();
      signal?.throwIfAborted();
      // A pass on one tape pools many short buffers, and a recomputed one a few long ones. There is no room for both.
      const taped = forest.tokens.length <= plan.tapeRows;
      if (taped !== this.lastTaped && plan.takesTurns) backend.trim();
      this.lastTaped = taped;
      const results = tf.tidy(() => {
        const [positions, subtreeEnd] = [forest.positions, forest.subtreeEnd].map((values) =>
          tf.tensor1d(values, 'int32'),
        );
        const { heads } = model.shape;
        return pass(forest, {
          positions,
          attend: (qkv, _layer, rotary, project) =>
            treeAttention(this.asSampled(rope(qkv, heads, rotary)), heads, subtreeEnd, project),
        });
      });
      const [share, logprobs, entropies, values] = await Promise.all(
        results.map(async (tensor) => new Float32Array(await backend.read(tensor))),
      );
      tf.dispose(results);
      loss += share[0];
      let next = 0;
      for (const member of forest.members) {
        for (let i = 0; i < scores[member].logprobs.length; i++, next++) {
          scores[member].logprobs[i] = logprobs[forest.targetOf[next]];
          scores[member].entropies[i] = entropies[forest.targetOf[next]];
          if (values) (scores[member].values as Float32Array)[i] = values[forest.targetOf[next]];
        }
      }
    }
    return { loss, scores };
  }
}

/** All stages on one tape, which saves the second forward pass. */
function joined(stages: Stage[]): Stage {
  return {
    run: (input) => stages.reduce<tf.Tensor>((x, stage) => stage.run(x as tf.Tensor2D), input),
    keys: [''],
  };
}
