/** WebGPU reports failures later and elsewhere, and a failed command just leaves old numbers. This makes them throw. */
import { DeviceLost, messageOf } from '../../core/errors';

const SCOPES: readonly GPUErrorFilter[] = ['out-of-memory', 'internal', 'validation'];

/** The loss of a device may be announced just after a readback fails for it. */
const LOSS_NOTICE_MS = 200;

function describe(filter: GPUErrorFilter, error: GPUError): Error {
  return new Error(
    filter === 'out-of-memory'
      ? `The GPU ran out of memory. Use a smaller model, batch or memory budget. (${error.message})`
      : `The GPU refused a command. Choose the simd backend, and please report this: ${error.message}`,
  );
}

export class Failures {
  /** The first failure stays, since all later work may rest on what failed. */
  private first: Promise<Error | undefined> = Promise.resolve(undefined);

  constructor(private readonly gpu: GPUDevice) {
    this.openScopes();
  }

  /** The result of a readback, unless it or anything asked of the device before it failed. */
  async guard<T>(readback: Promise<T>): Promise<T> {
    const failure = this.collect();
    const [outcome] = await Promise.allSettled([readback]);
    const error = await failure;
    if (error) throw error;
    if (outcome.status === 'fulfilled') return outcome.value;
    throw await this.explain(outcome.reason);
  }

  private openScopes(): void {
    for (const filter of SCOPES.toReversed()) this.gpu.pushErrorScope(filter);
  }

  /** A failed allocation makes later commands invalid too, so the scopes are read with the cause first. */
  private collect(): Promise<Error | undefined> {
    const found = SCOPES.map((filter) =>
      this.gpu.popErrorScope().then(
        (error) => (error ? describe(filter, error) : undefined),
        () => undefined, // Only on a lost device, which the readback shows.
      ),
    );
    this.openScopes();
    this.first = Promise.all([this.first, ...found]).then((errors) => errors.find(Boolean));
    return this.first;
  }

  private async explain(cause: unknown): Promise<Error> {
    const noNotice = new Promise<undefined>((resolve) => setTimeout(resolve, LOSS_NOTICE_MS));
    const loss = await Promise.race([this.gpu.lost, noNotice]);
    const what = loss
      ? `The GPU device was lost (${loss.message.trim() || loss.reason})`
      : `The GPU could not be read (${messageOf(cause)})`;
    return new (loss ? DeviceLost : Error)(
      `${what}. Resume from the last checkpoint, on the simd backend if it happens again.`,
      { cause },
    );
  }
}
