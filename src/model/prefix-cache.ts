/** Which slot of the KV cache holds which token: a trie of everything computed so far. Pure bookkeeping. */

interface Node {
  slot: number;
  children: Map<number, Node>;
}

/** Padding rows, and steps past a sequence's limit, write here. */
export const SPARE_SLOT = 0;

/** A sequence's place in the cache. */
export interface Lease {
  /** The slot of each position: first the prompt but its last token, then the sequence's own. */
  table: Int32Array;
  /** The prompt's positions from here up to its last token are new, and must be computed before decoding. */
  firstNew: number;
}

export class PrefixCache {
  private readonly root: Node = { slot: SPARE_SLOT, children: new Map() };
  private free: number[] = [];
  /** Slots from here on have never been used. */
  private untouched = SPARE_SLOT + 1;

  constructor(private readonly slots: number) {}

  get available(): number {
    return this.free.length + this.slots - this.untouched;
  }

  /** How many slots `lease` would take now. */
  cost(prompt: Int32Array, newTokens: number): number {
    return prompt.length - 1 - this.path(prompt).length + newTokens;
  }

  /** The prompt's new tokens count as cached at once, so that later prompts of the same call share them. */
  lease(prompt: Int32Array, newTokens: number): Lease {
    const path = this.path(prompt);
    const table = new Int32Array(prompt.length - 1 + newTokens);
    for (let position = 0; position < table.length; position++) {
      table[position] = path[position]?.slot ?? this.free.pop() ?? this.untouched++;
    }
    this.insert(path.at(-1) ?? this.root, prompt.subarray(path.length, -1), table.subarray(path.length));
    return { table, firstNew: path.length };
  }

  /**
   * Keeps what decoding computed for the next turn: the prompt's last token, and every drawn one but the last. `filled` is
   * the table that was read, which may name a twin's slots. The slots that the sequence never reached are free at once.
   */
  keep(prompt: Int32Array, drawn: readonly number[], { table }: Lease, filled: Int32Array): void {
    const fed = Int32Array.of(prompt[prompt.length - 1], ...drawn.slice(0, -1));
    this.insert(this.path(prompt).at(-1) ?? this.root, fed, filled.subarray(prompt.length - 1));
    for (const slot of table.subarray(prompt.length - 1 + fed.length)) this.free.push(slot);
  }

  /** After `keep`, and once no twin reads them: frees the lease's slots for tokens that the trie holds in other slots. */
  giveBack(prompt: Int32Array, drawn: readonly number[], { table }: Lease): void {
    const path = this.path(Int32Array.from([...prompt, ...drawn]));
    for (let position = prompt.length - 1; position < path.length; position++) {
      if (path[position].slot !== table[position]) this.free.push(table[position]);
    }
  }

  /** Forgets everything that none of `prompts` starts with. No lease may be out. */
  keepOnly(prompts: readonly Int32Array[]): void {
    const kept = new Set(prompts.flatMap((prompt) => this.path(prompt)));
    for (const node of [this.root, ...kept]) {
      for (const [token, child] of node.children) if (!kept.has(child)) node.children.delete(token);
    }
    const used = new Set([...kept].map((node) => node.slot));
    this.free = [];
    for (let slot = this.untouched - 1; slot > SPARE_SLOT; slot--) if (!used.has(slot)) this.free.push(slot);
  }

  /** The cached beginning of a prompt. Its last token is always fed again, for its logits. */
  private path(prompt: Int32Array): Node[] {
    const path: Node[] = [];
    for (let node = this.root.children.get(prompt[0]); node && path.length < prompt.length - 1; ) {
      path.push(node);
      node = node.children.get(prompt[path.length]);
    }
    return path;
  }

  private insert(below: Node, tokens: Int32Array, slots: Int32Array): void {
    let node = below;
    tokens.forEach((token, i) => {
      const next = node.children.get(token) ?? { slot: slots[i], children: new Map() };
      node.children.set(token, next);
      node = next;
    });
  }
}
