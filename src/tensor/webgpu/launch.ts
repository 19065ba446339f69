/** What a kernel asks of the GPU, and the pipelines that are compiled for it. */
import type { Tensor } from '@tensorflow/tfjs';

/** What a shader sees a tensor as an array of. */
export type ElementType = 'f32' | 'u32' | 'vec2u' | 'vec4f';
export type Binding = readonly [Tensor, ElementType];

export interface Launch {
  /** Names the shader, together with `threads` and the bindings' types: so it must hold all else that `code` uses. */
  name: string;
  /** WGSL that defines `fn run(group: u32, thread: u32)`. It sees the bindings by name, and the numbers as `u.name`. */
  code: () => string;
  /** The code may use subgroup operations, and `run` has a third parameter, `subgroupSize: u32`. */
  subgroups?: boolean;
  threads: number;
  groups: number;
  /** Roughly the time it takes, counted in the floating-point operations of a matrix product. */
  cost: number;
  /** A tensor may be missing, if the shader will not use it. */
  reads: Record<string, readonly [Tensor | undefined, ElementType]>;
  writes: Record<string, Binding>;
  integers: Record<string, number>;
  floats?: Record<string, number>;
}

/** What kernels are built on. */
export interface Launcher {
  launch(launch: Launch): void;
  empty(shape: readonly number[]): Tensor;
}

export interface Compiler {
  /** Calls `work` without running its launches, and compiles their shaders in the background. */
  precompile(work: () => void): Promise<void>;
}

export interface Pipeline {
  pipeline: GPUComputePipeline;
  layout: GPUBindGroupLayout;
}

/** The room for one dispatch's numbers, which is also how uniform bindings must be aligned. */
export const UNIFORM_BYTES = 256;

/** A launch may be cut into several dispatches, so each is told which group it starts at. */
export function packUniforms(launch: Launch, firstGroup: number): Uint32Array {
  const integers = [firstGroup, ...Object.values(launch.integers)];
  const floats = Object.values(launch.floats ?? {});
  const words = new Uint32Array(integers.length + floats.length);
  words.set(integers);
  new Float32Array(words.buffer).set(floats, integers.length);
  return words;
}

export function shaderOf({ code, subgroups, threads, reads, writes, integers, floats = {} }: Launch): string {
  const fields = [
    ...['firstGroup', ...Object.keys(integers)].map((name) => `${name}: u32`),
    ...Object.keys(floats).map((name) => `${name}: f32`),
  ];
  const variables = [
    'var<uniform> u: Uniforms;',
    ...Object.entries(reads).map(([name, [, type]]) => `var<storage, read> ${name}: array<${type}>;`),
    ...Object.entries(writes).map(([name, [, type]]) => `var<storage, read_write> ${name}: array<${type}>;`),
  ];
  return `
    ${subgroups ? 'enable subgroups;' : ''}
    struct Uniforms { ${fields.join(', ')} }
    ${variables.map((variable, index) => `@group(0) @binding(${index}) ${variable}`).join('\n')}
    const THREADS = ${threads}u;
    ${code()}
    @compute @workgroup_size(${threads})
    fn main(
      @builtin(workgroup_id) group: vec3u,
      @builtin(local_invocation_index) thread: u32,
      ${subgroups ? '@builtin(subgroup_size) subgroupSize: u32,' : ''}
    ) {
      run(u.firstGroup + group.x, thread${subgroups ? ', subgroupSize' : ''});
    }`;
}

function keyOf({ name, threads, reads, writes }: Launch): string {
  const types = [...Object.values(reads), ...Object.values(writes)].map(([, type]) => type);
  return `${name} (${threads} threads; ${types.join(' ')})`;
}

export class Pipelines {
  private readonly compiled = new Map<string, Pipeline>();

  constructor(private readonly gpu: GPUDevice) {}

  for(launch: Launch): Pipeline {
    const key = keyOf(launch);
    let found = this.compiled.get(key);
    if (!found) {
      const { layout, descriptor } = this.describe(key, launch);
      found = { layout, pipeline: this.gpu.createComputePipeline(descriptor) };
      this.compiled.set(key, found);
    }
    return found;
  }

  /** Compiles side by side. A shader that fails is left to `for`, so that the device reports it like any other failure. */
  async prepare(launches: readonly Launch[]): Promise<void> {
    const wanted = new Map(launches.map((launch) => [keyOf(launch), launch]));
    const compiling = [...wanted].map(async ([key, launch]) => {
      if (this.compiled.has(key)) return;
      const { layout, descriptor } = this.describe(key, launch);
      const pipeline = await this.gpu.createComputePipelineAsync(descriptor).catch(() => undefined);
      if (pipeline) this.compiled.set(key, { layout, pipeline });
    });
    await Promise.all(compiling);
  }

  private describe(
    label: string,
    launch: Launch,
  ): { layout: GPUBindGroupLayout; descriptor: GPUComputePipelineDescriptor } {
    const kinds: GPUBufferBindingType[] = [
      'uniform',
      ...Object.keys(launch.reads).map(() => 'read-only-storage' as const),
      ...Object.keys(launch.writes).map(() => 'storage' as const),
    ];
    const layout = this.gpu.createBindGroupLayout({
      entries: kinds.map((type, binding) => ({ binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } })),
    });
    const descriptor = {
      label,
      layout: this.gpu.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module: this.gpu.createShaderModule({ label, code: shaderOf(launch) }), entryPoint: 'main' },
    };
    return { layout, descriptor };
  }
}
