// Files customers' letters, on the official MCP filesystem server. See docs/guides/tutorial.md.
import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { defineEnvironment } from 'rehearse/env';

/** A row of tasks.csv: a file's name, its text, and the number of the order that it is about. */
type Task = { name: string; text: string; order: string };
type Entry = { name: string; children?: Entry[] };

const pathsIn = (tree: Entry[]): string[] =>
  tree.flatMap(({ name, children }) => (children ? pathsIn(children).map((path) => `${name}/${path}`) : name));

export default defineEnvironment<Task>({
  mcp: {
    command: 'mcp-server-filesystem',
    args: ['{folder}'],
    tools: ['read_text_file', 'move_file'],
    async reset({ mcp }) {
      for (const name of await readdir(mcp.folder)) await rm(join(mcp.folder, name), { recursive: true });
      for (const name of ['inbox', 'orders']) await mkdir(join(mcp.folder, name));
    },
  },
  setup: ({ task, mcp }) => mcp.call('write_file', { path: `inbox/${task.name}`, content: task.text }),
  system:
    'You file letters from customers. Read the letter first. Then move it into the folder orders, and name it after its order number.',
  prompt: ({ task }) => `Please file inbox/${task.name}.`,
  async grade({ task, mcp }) {
    const [path] = pathsIn(JSON.parse((await mcp.call('directory_tree', { path: '.' })).text));
    const moved = Number(path !== `inbox/${task.name}`);
    const folder = Number(path.startsWith('orders/'));
    const named = Number(String(path.match(/\d+/g)) === task.order);
    // The untrained model seldom gets it all right, so each part earns something.
    const reward = (moved + 3 * folder + 6 * named) / 10;
    return { reward, success: reward === 1, metrics: { moved, folder, named } };
  },
});
