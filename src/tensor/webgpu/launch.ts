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

export class Pipelines {
  private readonly compiled = new Map<string, Pipeline>();

  constructor(private readonly gpu: GPUDevice) {}

  for(launch: Launch): Pipeline {
    const types = [...Object.values(launch.reads), ...Object.values(launch.writes)].map(([, type]) => type);
    const key = `${launch.name} (${launch.threads} threads; ${types.join(' ')})`;
    let found = this.compiled.get(key);
    if (!found) {
      found = this.compile(key, launch);
      this.compiled.set(key, found);
    }
    return found;
  }

  private compile(label: string, launch: Launch): Pipeline {
    const kinds: GPUBufferBindingType[] = [
      'uniform',
      ...Object.keys(launch.reads).map(() => 'read-only-storage' as const),
      ...Object.keys(launch.writes).map(() => 'storage' as const),
    ];
    const layout = this.gpu.createBindGroupLayout({
      entries: kinds.map((type, binding) => ({ binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } })),
    });
    const pipeline = this.gpu.createComputePipeline({
      label,
      layout: this.gpu.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module: this.gpu.createShaderModule({ label, code: shaderOf(launch) }), entryPoint: 'main' },
    });
    return { pipeline, layout };
  }
}
