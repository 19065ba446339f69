/** Drawing each row's next token by Gumbel-max. */
import type { Launch, Launcher } from '../launch';
import { rowsOf, softmaxCode, vocabularyOf } from './softmax';
import { type ArgsOf, acrossLanes, ELEMENT_COST, LOWEST } from './wgsl';

/** The fewest tokens that are worth a workgroup. */
const SHORTEST_PART = 4096;
/** The workgroup that joins a row's parts has a thread for each. */
const MOST_PARTS = 64;

const GUMBEL = `
  fn scramble(value: u32) -> u32 { // The mix of core/seed.
    var x = value;
    x = (x ^ (x >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
  }

  // −ln(1 − v). Near 1 a GPU's log may be off by 2⁻²¹, which is more than the smallest v, and the smallest v win
  // the draw. So below a half it is the series of 2·atanh(s).
  fn exponential(v: f32) -> f32 {
    let s = v / (2.0 - v);
    let t = s * s;
    let tail = 1.0 / 7.0 + t * (1.0 / 9.0 + t * (1.0 / 11.0 + t / 13.0));
    return select(-log(1.0 - v), 2.0 * s * (1.0 + t * (1.0 / 3.0 + t * (1.0 / 5.0 + t * tail))), v < 0.5);
  }

  fn gumbel(stream: u32, id: u32) -> f32 {
    let bits = scramble(stream ^ scramble(id + 0x9e3779b9u)) >> 9u;
    return -log(exponential((f32(bits) + 0.5) * 0x1p-23f));
  }`;

function drawCode(threads: number): string {
  return `
    ${GUMBEL}
    ${softmaxCode(threads)}
    // A candidate is (score, id). An id is far below 2²⁴, so a float holds it exactly.
    ${acrossLanes('winner', 'vec2f', threads, 'select(x, y, y.x > x.x || (y.x == x.x && y.y < x.y))')}`;
}

const ROW = `
  let start = row * u.vocabulary;
  let greedy = temperatures[row] == 0.0;
  let temperature = select(temperatures[row], 1.0, greedy);
  let position = positions[row];
  let stream = scramble(keys[row] ^ scramble(position));`;

/** Statements that find the best `token` of all threads' ids from `first` up to `end`, given the softmax `s`. */
function contest(first: string, end: string): string {
  return `
    var best = vec2f(${LOWEST}, 0.0);
    for (var id = ${first}; id < ${end}; id += THREADS) {
      var score = logits[start + id];
      if (!greedy) { score = (score - s.top) / temperature + gumbel(stream, id); }
      if (score > best.x) { best = vec2f(score, f32(id)); }
    }
    let token = u32(winner(best, thread).y);`;
}

const KEEP_TOKEN = `
  if (thread > 0u) { return; }
  let at = (row * u.steps + position % u.steps) * 3u;
  drawn[at] = f32(token);
  drawn[at + 1u] = (logits[start + token] - s.top) / temperature - s.logTotal;
  drawn[at + 2u] = s.entropy;
  tokens[row] = token;
  positions[row] = position + 1u;`;

function bindingsOf(args: ArgsOf<'draw'>): Pick<Launch, 'reads' | 'writes' | 'integers'> {
  const { logits, keys, temperatures, tokens, positions, drawn } = args;
  return {
    reads: { logits: [logits, 'f32'], keys: [keys, 'u32'], temperatures: [temperatures, 'f32'] },
    writes: { tokens: [tokens, 'u32'], positions: [positions, 'u32'], drawn: [drawn, 'f32'] },
    integers: { vocabulary: vocabularyOf(logits), steps: drawn.size / tokens.size / 3 },
  };
}

/** One workgroup for each row. */
export function draw(launcher: Launcher, args: ArgsOf<'draw'>): void {
  const rows = rowsOf(args.logits, args.tokens.size);
  launcher.launch({
    name: 'draw',
    ...rows,
    ...bindingsOf(args),
    code: () => `
      ${drawCode(rows.threads)}
      fn run(row: u32, thread: u32) {
        ${ROW}
        storageBarrier(); // Every thread has the position before one of them moves it on.
        let s = softmax(start, u.vocabulary, temperature, thread);
        ${contest('thread', 'u.vocabulary')}
        ${KEEP_TOKEN}
      }`,
  });
}

/**
 * A few rows of a large vocabulary would leave most of a GPU idle. So each part of a row gets a workgroup, which leaves
 * its own softmax and its best token, and a second dispatch joins those. The parts depend on the vocabulary alone.
 */
export function splitDraw(launcher: Launcher, args: ArgsOf<'draw'>): void {
  const { reads, writes, integers } = bindingsOf(args);
  const rows = args.tokens.size;
  const span = Math.max(SHORTEST_PART, Math.ceil(integers.vocabulary / MOST_PARTS));
  const count = Math.ceil(integers.vocabulary / span);
  if (count === 1) {
    draw(launcher, args);
    return;
  }
  const parts = launcher.empty([rows, 4 * count]);
  const { threads, cost } = rowsOf(args.logits, rows);
  launcher.launch({
    name: 'drawParts',
    threads,
    groups: rows * count,
    cost,
    reads: { ...reads, positions: writes.positions },
    writes: { parts: [parts, 'vec4f'] },
    integers: { ...integers, span, count },
    code: () => `
      ${drawCode(threads)}
      fn run(group: u32, thread: u32) {
        let row = group / u.count;
        let first = group % u.count * u.span;
        let end = min(first + u.span, u.vocabulary);
        ${ROW}
        let s = softmax(start + first, end - first, temperature, thread);
        ${contest('first + thread', 'end')}
        if (thread == 0u) { parts[group] = vec4f(s.top, s.logTotal, s.entropy, f32(token)); }
      }`,
  });
  launcher.launch({
    name: 'joinDraws',
    threads: MOST_PARTS,
    groups: rows,
    cost: rows * MOST_PARTS * ELEMENT_COST,
    reads: { ...reads, parts: [parts, 'vec4f'] },
    writes,
    integers: { ...integers, count },
    code: () => `
      ${drawCode(MOST_PARTS)}
      fn run(row: u32, thread: u32) {
        ${ROW}
        storageBarrier(); // Every thread has the position before one of them moves it on.
        let part = parts[row * u.count + min(thread, u.count - 1u)];
        let top = largest(part.x, thread);
        let logWeight = (part.x - top) / temperature + part.y;
        let weight = select(0.0, exp(logWeight), thread < u.count);
        // The whole's entropy is the mean of the parts', plus that of choosing a part.
        let sums = sum(vec2f(weight, select(0.0, weight * (part.z - logWeight), weight > 0.0)), thread);
        let s = Softmax(top, log(sums.x), log(sums.x) + sums.y / sums.x);
        ${contest('u32(part.w)', 'u32(part.w) + 1u')}
        ${KEEP_TOKEN}
      }`,
  });
  parts.dispose();
}
