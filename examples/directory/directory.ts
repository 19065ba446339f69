// Keeps a company directory up to date, on the official MCP memory server. See docs/guides/tutorial.md.
import { defineEnvironment, type LiveContext } from 'rehearse/env';

/** A row of tasks.csv. `before` and `after` list facts, as in "Ana works_on Atlas; Ben manages Ana". */
type Task = { message: string; before: string; after: string };
type Episode = LiveContext<Task, object>;
type Relation = { from: string; relationType: string; to: string };

const factsIn = (list: string): string[] => list.split('; ');

/** The facts that only one of two lists has. */
const changes = (a: string[], b: string[]): string[] => [
  ...a.filter((fact) => !b.includes(fact)),
  ...b.filter((fact) => !a.includes(fact)),
];

async function factsOnServer({ mcp }: Episode): Promise<string[]> {
  const { data } = await mcp.call('read_graph');
  return data.relations.map(({ from, relationType, to }: Relation) => `${from} ${relationType} ${to}`);
}

export default defineEnvironment<Task, object>({
  mcp: {
    command: 'mcp-server-memory',
    env: { MEMORY_FILE_PATH: '{folder}/memory.jsonl' },
    tools: ['create_relations', 'delete_entities', 'delete_relations'],
    async reset({ mcp }) {
      const { entities, relations } = (await mcp.call('read_graph')).data;
      await mcp.call('delete_relations', { relations });
      await mcp.call('delete_entities', { entityNames: entities.map(({ name }: { name: string }) => name) });
    },
  },
  async setup({ task, mcp }) {
    const relations = factsIn(task.before).map((fact) => {
      const [from, relationType, to] = fact.split(' ');
      return { from, relationType, to };
    });
    const types = new Map<string, string>();
    for (const { from, relationType, to } of relations)
      types.set(from, 'person').set(to, relationType === 'works_on' ? 'project' : 'person');
    const entities = [...types].map(([name, entityType]) => ({ name, entityType, observations: [] }));
    await mcp.call('create_entities', { entities });
    await mcp.call('create_relations', { relations });
  },
  system: `You keep the company directory up to date. Each message is news to record in it.
There are two types of relation: "works_on", from a person to a project, and "manages", from a manager to a person.
When a person leaves a project, delete that relation. Delete an entity only when a person leaves the company.`,
  prompt: ({ task }) => task.message,
  rewards: {
    correct: async (episode) => changes(await factsOnServer(episode), factsIn(episode.task.after)).length === 0,
    // Pays for half of a move, and less for each change that nobody asked for.
    async overlap(episode) {
      const before = factsIn(episode.task.before);
      const made = changes(before, await factsOnServer(episode));
      const wanted = changes(before, factsIn(episode.task.after));
      return made.filter((fact) => wanted.includes(fact)).length / new Set([...made, ...wanted]).size;
    },
  },
});
