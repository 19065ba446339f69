/** Turns launches into dispatches, at once or for a recording, and keeps each submission short. */
import * as tf from '@tensorflow/tfjs';
import type { Recording } from '../device';
import type { SharedBackend } from './backend';
import {
  type Compiler,
  type Launch,
  type Launcher,
  type Pipeline,
  Pipelines,
  packUniforms,
  UNIFORM_BYTES,
} from './launch';

/** Few enough that the GPU starts while the host is still encoding. */
const DISPATCHES_PER_SUBMISSION = 128;

interface Dispatch extends Pipeline {
  buffers: GPUBuffer[];
  uniforms: Uint32Array;
  groups: number;
  cost: number;
}

interface Capture {
  dispatches: Dispatch[];
  /** Second handles on the tensors that the work made, which keep their buffers out of the pool. */
  reserved: tf.Tensor[];
}

/** The numbers of many dispatches, sent to the GPU in one write. */
class UniformTable {
  readonly buffer: GPUBuffer;
  private readonly words: Uint32Array<ArrayBuffer>;
  private bytesUsed = 0;

  constructor(
    private readonly gpu: GPUDevice,
    slots: number,
  ) {
    const size = slots * UNIFORM_BYTES;
    this.buffer = gpu.createBuffer({ size, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
    this.words = new Uint32Array(size / 4);
  }

  bind({ layout, buffers, uniforms }: Dispatch): GPUBindGroup {
    const slot = { buffer: this.buffer, offset: this.bytesUsed, size: UNIFORM_BYTES };
    this.words.set(uniforms, this.bytesUsed / 4);
    this.bytesUsed += UNIFORM_BYTES;
    const resources = [slot, ...buffers.map((buffer) => ({ buffer }))];
    return this.gpu.createBindGroup({ layout, entries: resources.map((resource, binding) => ({ binding, resource })) });
  }

  upload(): void {
    if (this.bytesUsed > 0) this.gpu.queue.writeBuffer(this.buffer, 0, this.words.buffer, 0, this.bytesUsed);
    this.bytesUsed = 0;
  }
}

export class Dispatcher implements Launcher, Compiler {
  private readonly pipelines: Pipelines;
  private readonly uniforms: UniformTable;
  private readonly maxGroups: number;
  /** Bound in place of a missing tensor. */
  private readonly blank: GPUBuffer;
  private pending = { dispatches: 0, cost: 0 };
  private capture: Capture | undefined;
  /** While there is such a list, launches go into it and no further. */
  private toCompile: Launch[] | undefined;

  constructor(
    private readonly backend: SharedBackend,
    /** In the units of `Launch.cost`. Where a launch is cut changes no sum. */
    public costPerSubmission: number,
  ) {
    this.pipelines = new Pipelines(backend.device);
    this.uniforms = new UniformTable(backend.device, DISPATCHES_PER_SUBMISSION);
    this.maxGroups = backend.device.limits.maxComputeWorkgroupsPerDimension;
    this.blank = backend.device.createBuffer({ size: 16, usage: GPUBufferUsage.STORAGE });
    backend.beforeSubmit = (): void => {
      this.uniforms.upload();
      this.pending = { dispatches: 0, cost: 0 };
    };
  }

  empty(shape: readonly number[], dtype: tf.DataType = 'float32', lasting = false): tf.Tensor {
    if (!this.capture) return this.backend.empty(shape, dtype, lasting);
    const size = tf.util.sizeFromShape([...shape]);
    const idle = this.capture.reserved.find(
      (tensor) => tensor.size === size && tensor.dtype === dtype && this.backend.refCount(tensor.dataId) === 1,
    );
    if (idle) return tf.reshape(idle, [...shape]);
    const tensor = this.backend.empty(shape, dtype, true);
    this.capture.reserved.push(tf.keep(tf.clone(tensor)));
    return tensor;
  }

  async precompile(work: () => void): Promise<void> {
    const launches: Launch[] = [];
    this.toCompile = launches;
    try {
      tf.tidy(() => void work());
    } finally {
      this.toCompile = undefined;
    }
    await this.pipelines.prepare(launches);
  }

  launch(launch: Launch): void {
    if (this.toCompile) {
      this.toCompile.push(launch);
      return;
    }
    const pipeline = this.pipelines.for(launch);
    const buffers = [
      ...Object.values(launch.reads).map(([tensor]) => (tensor ? this.backend.bufferOf(tensor) : this.blank)),
      ...Object.values(launch.writes).map(([tensor]) => this.backend.bufferToChange(tensor)),
    ];
    const groupCost = launch.cost / launch.groups;
    const most = Math.min(this.maxGroups, Math.ceil(this.costPerSubmission / groupCost));
    for (let first = 0; first < launch.groups; first += most) {
      const groups = Math.min(most, launch.groups - first);
      const uniforms = packUniforms(launch, first);
      const dispatch = { ...pipeline, buffers, uniforms, groups, cost: groups * groupCost };
      if (this.capture) this.capture.dispatches.push(dispatch);
      else this.encode(dispatch);
    }
  }

  record(work: () => void): Recording {
    if (this.capture) throw new Error('A recording cannot be made inside another.');
    const capture: Capture = { dispatches: [], reserved: [] };
    this.capture = capture;
    try {
      tf.tidy(work);
    } catch (error) {
      tf.dispose(capture.reserved);
      throw error;
    } finally {
      this.capture = undefined;
    }
    return this.replayOf(capture);
  }

  private replayOf({ dispatches, reserved }: Capture): Recording {
    const uniforms = new UniformTable(this.backend.device, dispatches.length);
    const bindGroups = dispatches.map((dispatch) => uniforms.bind(dispatch));
    uniforms.upload();
    let disposed = false;
    return {
      run: (): void => {
        if (disposed) throw new Error('A recording was run after it was disposed.');
        for (let i = 0; i < dispatches.length; i++) this.encode(dispatches[i], bindGroups[i]);
      },
      dispose: (): void => {
        disposed = true;
        this.backend.flush(); // A buffer may be destroyed once its commands are submitted, and no sooner.
        uniforms.buffer.destroy();
        tf.dispose(reserved);
      },
    };
  }

  private encode(dispatch: Dispatch, bindGroup?: GPUBindGroup): void {
    const { dispatches, cost } = this.pending;
    if (dispatches === DISPATCHES_PER_SUBMISSION || cost + dispatch.cost > this.costPerSubmission) this.backend.flush();
    const pass = this.backend.computePass();
    pass.setPipeline(dispatch.pipeline);
    pass.setBindGroup(0, bindGroup ?? this.uniforms.bind(dispatch));
    pass.dispatchWorkgroups(dispatch.groups);
    this.pending.dispatches += 1;
    this.pending.cost += dispatch.cost;
  }
}
