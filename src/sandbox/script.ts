/** Turns a model's code into a script that can follow earlier ones in the same global scope. */
import { type ModuleDeclaration, Parser, type Statement } from 'acorn';
import { BudgetError } from './budgets';

export interface Script {
  /** What stack traces call it. */
  name?: string;
  text: string;
  /** Whether it ends in an expression statement, whose value is then printed. */
  echo: boolean;
}

/** Acorn recurses on the host's stack, whose size varies. Its recursion passes through these, so they count depth. */
const RECURSIVE = [
  'nextToken',
  'parseStatement',
  'parseMaybeAssign',
  'parseMaybeUnary',
  'parseExprOp',
  'parseExprAtom',
  'parseBindingAtom',
];
const MAX_DEPTH = 400;

class TurnParser extends Parser {
  depth = 0;

  // QuickJS makes both of these checks itself, on the script as rewritten.
  declareName(): void {}
  validateRegExpPattern(): void {}

  /** Acorn's own would take our `BudgetError` for an overflow, and turn it into a `SyntaxError`. */
  catchStackOverflow<Node>(parse: () => Node): Node {
    return parse();
  }
}

const methods = TurnParser.prototype as unknown as Record<string, (...args: unknown[]) => unknown>;
for (const name of RECURSIVE) {
  const inherited = methods[name];
  methods[name] = function (this: TurnParser, ...args: unknown[]): unknown {
    if (++this.depth > MAX_DEPTH) throw new BudgetError('stack');
    const node = inherited.apply(this, args);
    this.depth--;
    return node;
  };
}

/** Throws a `SyntaxError` or a `BudgetError`. */
export function scriptOf(code: string): Script {
  const program = TurnParser.parse(code, { ecmaVersion: 'latest', allowAwaitOutsideFunction: true });
  const statements = program.body.filter((statement) => statement.type !== 'EmptyStatement');
  let text = '';
  let copied = 0;
  for (const statement of statements) {
    text += code.slice(copied, statement.start) + redeclarable(statement, code);
    copied = statement.end;
  }
  return { text, echo: statements.at(-1)?.type === 'ExpressionStatement' };
}

/** `const`, `let` and `class` become `var`, which may be declared again. */
function redeclarable(statement: Statement | ModuleDeclaration, code: string): string {
  const text = code.slice(statement.start, statement.end);
  if (statement.type === 'ClassDeclaration') return `var ${statement.id.name} = ${text};`;
  if (statement.type !== 'VariableDeclaration' || !['const', 'let'].includes(statement.kind)) return text;
  const parts = statement.declarations.map(
    ({ start, end, init }) => code.slice(start, end) + (init ? '' : ' = void 0'),
  );
  return `var ${parts.join(', ')};`;
}
