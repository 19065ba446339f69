/** The device's side of sampling: the KV cache, filling it from prompts, and steps of decoding. All off the tape. */
import * as tf from '@tensorflow/tfjs';
import type { Backend } from '../tensor/backend';
import type { Recording } from '../tensor/device';
import { BYTES } from '../tensor/formats';
import { cachedAttention } from '../tensor/ops/attention';
import { lookUp } from '../tensor/ops/gather';
import { type DrawState, drawTokens } from '../tensor/ops/head';
import { assign, mutable } from '../tensor/ops/storage';
import type { Plan } from './plan';
import { SPARE_SLOT } from './prefix-cache';
import { type Context, finalNorm, runBlocks, runToLastAttention, type Transformer } from './transformer';

/** A token to feed. `sequence` is an index into the tables last given. */
export interface Row {
  sequence: number;
  token: number;
  position: number;
}

export interface LiveRow extends Row {
  key: number;
  temperature: number;
}

export interface Drawn {
  token: number;
  logprob: number;
  entropy: number;
}

type StepState = DrawState & { tableStart: tf.Variable };
type Inputs = [embedded: tf.Tensor2D, context: Context];

/** With this many rows to a sequence, prefill gains from reading the cache once for neighbouring rows. */
const SHORTEST_RUN = 8;

export class Decoder {
  private readonly layers: tf.Variable[];
  private readonly tables: tf.Variable;
  /** A table's length. The first table is for padding rows. */
  private readonly pitch: number;
  private readonly steps = new Map<number, { state: StepState; recording: Recording }>();

  constructor(
    private readonly model: Transformer,
    private readonly plan: Plan,
    private readonly backend: Backend,
  ) {
    const { keyValue, size } = model.shape.heads;
    const shape = [plan.cacheSlots, (2 * keyValue * size * BYTES[plan.cacheFormat]) / 4];
    this.layers = model.blocks.map(() => mutable(shape, plan.cacheFormat === 'f32' ? 'float32' : 'int32'));
    this.pitch = plan.maxTokens + backend.decodeSteps;
    this.tables = mutable([(plan.decodeRows + 1) * this.pitch], 'int32');
  }

  setTables(tables: readonly Int32Array[]): void {
    const all = new Int32Array((tables.length + 1) * this.pitch).fill(SPARE_SLOT);
    for (const [sequence, table] of tables.entries()) all.set(table, (sequence + 1) * this.pitch);
    assign(this.tables, all);
  }

  /** Computes the keys and values of `rows`, whose earlier positions are cached or among them. */
  prefill(rows: readonly Row[]): void {
    const inRuns = rows.length >= SHORTEST_RUN * new Set(rows.map((row) => row.sequence)).size;
    tf.tidy(() => runToLastAttention(this.model, ...this.inputsOfRows(rows, inRuns)));
  }

  /** Draws `backend.decodeSteps` tokens for each row, with one readback. */
  decode(rows: readonly LiveRow[]): Promise<Drawn[][]> {
    const size = this.backend.bucket(rows.length);
    const { state, recording } = this.steps.get(size) ?? this.recordStep(size);
    this.load(state, rows);
    for (let step = 0; step < this.backend.decodeSteps; step++) recording.run();
    return this.readDrawn(state, rows);
  }

  /** Draws one token for each row, computing only the rows `distinct`: row i has the logits of `distinct[sources[i]]`. */
  async decodeShared(rows: readonly LiveRow[], distinct: readonly Row[], sources: Int32Array): Promise<Drawn[][]> {
    const state = this.newState(rows.length);
    try {
      this.load(state, rows);
      tf.tidy(() =>
        drawTokens(
          finalNorm(this.model, runBlocks(this.model, ...this.inputsOfRows(distinct))),
          this.model.head,
          state,
          sources,
        ),
      );
      return await this.readDrawn(state, rows);
    } finally {
      tf.dispose(state);
    }
  }

  dispose(): void {
    for (const { state, recording } of this.steps.values()) {
      recording.dispose();
      tf.dispose(state);
    }
    tf.dispose([this.layers, this.tables]);
  }

  /** Tokens, positions and table starts, padded to `size`. */
  private columns(rows: readonly Row[], size: number): Int32Array[] {
    const column = (pick: (row: Row) => number): Int32Array =>
      Int32Array.from({ length: size }, (_, i) => (rows[i] ? pick(rows[i]) : 0));
    return [
      column((row) => row.token),
      column((row) => row.position),
      column((row) => (row.sequence + 1) * this.pitch),
    ];
  }

  private newState(size: number): StepState {
    const [tokens, positions, tableStart, keys] = Array.from({ length: 4 }, () => mutable([size], 'int32'));
    const drawn = mutable([size, this.backend.decodeSteps, 3]);
    return { tokens, positions, tableStart, keys, temperatures: mutable([size]), drawn };
  }

  private load(state: StepState, rows: readonly LiveRow[]): void {
    const { size } = state.tokens;
    const [tokens, positions, tableStart] = this.columns(rows, size);
    const keys = Int32Array.from(tokens, (_, i) => rows[i]?.key ?? 0);
    const temperatures = Float32Array.from(tokens, (_, i) => rows[i]?.temperature ?? 0);
    assign(state.tokens, tokens);
    assign(state.positions, positions);
    assign(state.tableStart, tableStart);
    assign(state.keys, keys);
    assign(state.temperatures, temperatures);
  }

  private async readDrawn(state: StepState, rows: readonly Row[]): Promise<Drawn[][]> {
    const { decodeSteps } = this.backend;
    const drawn = new Float32Array(await this.backend.read(state.drawn));
    return rows.map(({ position }, row) =>
      Array.from({ length: decodeSteps }, (_, step) => {
        const at = 3 * (row * decodeSteps + ((position + step) % decodeSteps));
        return { token: drawn[at], logprob: drawn[at + 1], entropy: drawn[at + 2] };
      }),
    );
  }

  private inputsOfRows(rows: readonly Row[], inRuns = false): Inputs {
    const columns = this.columns(rows, this.backend.bucket(rows.length));
    const [tokens, positions, tableStart] = columns.map((values) => tf.tensor1d(values, 'int32'));
    return this.inputs(tokens, positions, tableStart, inRuns);
  }

  private inputs(tokens: tf.Tensor, positions: tf.Tensor, tableStart: tf.Tensor, inRuns = false): Inputs {
    const { model, layers, tables } = this;
    const access = {
      heads: model.shape.heads,
      format: this.plan.cacheFormat,
      tables,
      tableStart,
      maxContext: this.pitch,
      inRuns,
    };
    const attend: Context['attend'] = (qkv, layer, rotary, project) =>
      cachedAttention({ ...access, ...rotary, qkv, cache: layers[layer] }, project);
    return [lookUp(model.embedding, tokens), { positions, attend }];
  }

  private recordStep(size: number): { state: StepState; recording: Recording } {
    const state = this.newState(size);
    const { tokens, positions, tableStart } = state;
    const recording = this.backend.record(() => {
      const hidden = runBlocks(this.model, ...this.inputs(tokens, positions, tableStart));
      drawTokens(finalNorm(this.model, hidden), this.model.head, state);
    });
    this.steps.set(size, { state, recording });
    return { state, recording };
  }
}
