/** An inverted index of one field in typed arrays, scored by BM25+. A map for each term would need ten times the memory. */

const K = 1.2;
const B = 0.7;
const DELTA = 0.5;

function withRoom(array: Uint32Array, length: number): Uint32Array {
  if (length <= array.length) return array;
  const larger = new Uint32Array(2 * length);
  larger.set(array);
  return larger;
}

export class Postings {
  private readonly ids = new Map<string, number>();
  /** Term `t` has the entries from `starts[t]` to `starts[t + 1]` of `documents` and `counts`. */
  private readonly starts: Uint32Array;
  private readonly documents: Uint32Array;
  private readonly counts: Uint32Array;
  /** In different terms. */
  private readonly lengths: Uint32Array;
  private readonly meanLength: number;

  constructor(size: number, termsIn: (document: number) => string[]) {
    this.lengths = new Uint32Array(size);
    // Pairs of a term and its count, document after document.
    let pairs: Uint32Array = new Uint32Array(0);
    let end = 0;
    const lastPair: number[] = [];
    const frequency: number[] = [];
    let mean = 0;
    for (let document = 0; document < size; document++) {
      const [terms, first] = [termsIn(document), end];
      pairs = withRoom(pairs, end + 2 * terms.length);
      for (const term of terms) {
        let id = this.ids.get(term);
        if (id === undefined) {
          id = frequency.push(0) - 1;
          lastPair.push(-1);
          this.ids.set(term, id);
        }
        if (lastPair[id] < first) {
          lastPair[id] = end;
          pairs[end] = id;
          frequency[id]++;
          end += 2;
        }
        pairs[lastPair[id] + 1]++;
      }
      this.lengths[document] = (end - first) / 2;
      mean = (mean * document + this.lengths[document]) / (document + 1);
    }
    this.meanLength = mean;

    this.starts = new Uint32Array(frequency.length + 1);
    for (const [id, count] of frequency.entries()) this.starts[id + 1] = this.starts[id] + count;
    this.documents = new Uint32Array(end / 2);
    this.counts = new Uint32Array(end / 2);
    const next = this.starts.slice();
    for (let document = 0, at = 0; document < size; document++) {
      for (let left = this.lengths[document]; left > 0; left--, at += 2) {
        const entry = next[pairs[at]]++;
        this.documents[entry] = document;
        this.counts[entry] = pairs[at + 1];
      }
    }
  }

  /** Calls `add` for each document that has the term. */
  score(term: string, add: (document: number, score: number) => void): void {
    const id = this.ids.get(term);
    if (id === undefined) return;
    const [start, end] = [this.starts[id], this.starts[id + 1]];
    const rarity = Math.log(1 + (this.lengths.length - (end - start) + 0.5) / (end - start + 0.5));
    for (let entry = start; entry < end; entry++) {
      const [document, count] = [this.documents[entry], this.counts[entry]];
      const damping = K * (1 - B + (B * this.lengths[document]) / this.meanLength);
      add(document, rarity * (DELTA + (count * (K + 1)) / (count + damping)));
    }
  }
}
