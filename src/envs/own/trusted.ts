/** A user's file as an ordinary module of this thread. Its episodes share the module, and only `context` is their own. */
import type { Json } from '../../core/json';
import type { Trust } from '../../core/trust';
import type { Listener } from '../../sandbox/program';
import { HARNESS } from './harness';
import type { Runtime } from './runtime';
import type { Source } from './source';

type Serve = () => void;
type NewEpisode = (hearer: { wait(request: Json): void }) => Serve;
type Harness = (host: object, importFile: (library: object) => Promise<object>, shared: object) => NewEpisode;

/** A file and a line, in a frame of V8's stack trace or in Babel's syntax error. */
const FRAME = /(?:^\s+at (?:async )?(?:.*? \()?|^ )(?:file:\/\/)?((?:\/|[A-Za-z]:).*?):(\d+):\d+\)?$/gm;

/** A file that she imports runs once in a thread, and keeps the `openShell` of the first load. It must serve later ones too. */
const SHARED = { waiting: new Map(), shells: 0, requests: 0 };

export class Trusted implements Runtime {
  readonly size = 0;
  readonly maxRequests = Infinity;
  private readonly serveNext: Serve;
  private listener?: Listener;

  static open(source: Source, trust: Trust, timeoutSeconds: number): Runtime {
    const host = new Proxy({}, { get: (_, name: string) => (value: unknown) => trust.tell(name, value) });
    // The harness is text because QuickJS runs it too.
    const harness = new Function(`return ${HARNESS}`)() as Harness;
    const newEpisode = harness(host, (library) => trust.importModule(source.file, source.text, library), SHARED);
    return new Trusted(source.file, trust, timeoutSeconds, newEpisode);
  }

  private constructor(
    private readonly file: string,
    private readonly trust: Trust,
    private readonly timeoutSeconds: number,
    private readonly newEpisode: NewEpisode,
  ) {
    // A request may come from a callback that another episode runs, such as that of a shared pool of connections.
    this.serveNext = newEpisode({ wait: (request) => this.listener?.('wait', request) });
  }

  fork(): Runtime {
    return new Trusted(this.file, this.trust, this.timeoutSeconds, this.newEpisode);
  }

  async forEpisodes(): Promise<Runtime> {
    return this;
  }

  /** Values are copied on their way in, as they are for QuickJS, so that her code cannot change ours. */
  serve(request: Json, listener: Listener): void {
    this.listener = listener;
    this.trust.runHeardBy(
      (name, value) => structuredClone(name === 'request' ? request : listener(name, value as Json)),
      this.serveNext,
    );
  }

  wait(heard: Promise<void>): Promise<void> {
    return new Promise((resolve, reject) => {
      const cause = `it did not finish within ${this.timeoutSeconds} s (rollout.timeoutSeconds)`;
      const timer = setTimeout(() => reject(new Error(cause)), 1000 * this.timeoutSeconds);
      heard.then(resolve).finally(() => clearTimeout(timer));
    });
  }

  placeOf(stack: string): { line?: number; remark?: string } {
    const slashed = (path: string): string => path.replaceAll('\\', '/');
    const file = slashed(this.file);
    const folder = file.slice(0, file.lastIndexOf('/') + 1);
    const frames = [...slashed(stack).matchAll(FRAME)].map(([, path, line]) => ({ path, line: Number(line) }));
    const [first] = frames.filter(
      ({ path }) => path.startsWith(folder) && !path.includes('/node_modules/', folder.length - 1),
    );
    return {
      line: frames.find(({ path }) => path === file)?.line,
      remark: first && first.path !== file ? ` (at ${first.path.slice(folder.length)}:${first.line})` : undefined,
    };
  }

  remedyFor(): string {
    return '';
  }
}
