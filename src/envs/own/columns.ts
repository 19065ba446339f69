/** Finds a column that the user's file reads and her rows lack, which would otherwise be `undefined` and spoil a reward. */
import type { AnyNode } from 'acorn';
import type { Environment } from '../../core/environment';
import { InputError, messageOf } from '../../core/errors';
import { nodesIn, nodesOfScript } from './parts';
import { compile, errorAt, firstOwnLine, type Source } from './source';

const NO_COLUMN = 'the data has no column';
const COLUMNS_SHOWN = 20;
const TASKS_PLAYED = 3;

/** `%s` stands for the missing name. */
export function missingColumnText(columns: readonly string[]): string {
  const shown = columns.slice(0, COLUMNS_SHOWN).map((name) => JSON.stringify(name.slice(0, 40)));
  const more = columns.length > COLUMNS_SHOWN ? ` and ${columns.length - COLUMNS_SHOWN} more` : '';
  return `${NO_COLUMN} %s. Its columns are ${shown.join(', ')}${more}. Add or rename one, or test for it with the operator "in".`;
}

function memberName(node: AnyNode): string | undefined {
  if (node.type !== 'MemberExpression') return undefined;
  if (node.property.type === 'Identifier' && !node.computed) return node.property.name;
  return node.property.type === 'Literal' ? String(node.property.value) : undefined;
}

const isTask = (node: AnyNode | null): boolean => node?.type === 'Identifier' && node.name === 'task';

/** The body of a part such as `prompt: ({ task }) => …`, unless something else inside it is called `task` too. */
function bodyWithTask(node: AnyNode): AnyNode[] {
  if (node.type !== 'Property' || !('params' in node.value)) return [];
  const takesTask = node.value.params.some(
    (param) =>
      param.type === 'ObjectPattern' && param.properties.some((each) => each.type === 'Property' && isTask(each.value)),
  );
  if (!takesTask) return [];
  const body = nodesIn(node.value.body);
  const declared = body.flatMap((each): AnyNode[] => {
    if (each.type === 'VariableDeclarator') return [each.id];
    return 'params' in each ? each.params : [];
  });
  return declared.flatMap(nodesIn).some(isTask) ? [] : body;
}

/** Reads her code, and so also sees a tool that only the model would call. A name that it sets or tests for is allowed. */
export async function checkColumnsNamed(source: Source, columns: readonly string[]): Promise<void> {
  const script = await compile(source);
  const nodes = nodesOfScript(script);
  const allowed = new Set<unknown>(columns);
  for (const node of nodes) {
    if (node.type === 'AssignmentExpression' && node.left.type === 'MemberExpression' && isTask(node.left.object))
      allowed.add(memberName(node.left));
    if (node.type === 'BinaryExpression' && node.operator === 'in' && node.left.type === 'Literal')
      allowed.add(node.left.value);
  }
  for (const node of nodes.flatMap(bodyWithTask).sort((a, b) => a.start - b.start)) {
    const name = node.type === 'MemberExpression' && isTask(node.object) ? memberName(node) : undefined;
    if (name === undefined || allowed.has(name) || name in Object.prototype) continue;
    const line = script.slice(0, node.start).split('\n').length;
    if (firstOwnLine(source, [line]) === undefined) continue;
    throw errorAt(
      source,
      line,
      missingColumnText(columns).replace('%s', () => JSON.stringify(name)),
    );
  }
}

/** Plays a few tasks by their solutions, for the names that reading cannot find. Any other fault is left for the run to count. */
export async function checkColumnsPlayed(environment: Environment): Promise<void> {
  for (const task of (await environment.tasks('train')).slice(0, TASKS_PLAYED)) {
    try {
      const solution = (await environment.solve?.(task)) ?? [];
      const episode = await environment.open(task);
      await episode.start();
      for (const action of solution) if ((await episode.step(action)).done) break;
      await episode.finish();
    } catch (error) {
      if (messageOf(error).includes(NO_COLUMN)) throw new InputError(messageOf(error));
    }
  }
}
