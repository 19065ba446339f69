/** Finds and starts the programs that the other browsers need. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** One tab of a browser with empty storage. The browser ends with the test. */
export interface Tab {
  goto(address: string): Promise<void>;
  /** The value of an expression in the page, awaited, by way of JSON. */
  evaluate<Result>(expression: string): Promise<Result>;
}

/** `variable` may name the program in place of PATH. */
export function findProgram(names: string[], variable: string, debianPackage: string, env = process.env): string {
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  const given = env[variable];
  const places = given ? [given] : names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = places.find((path) => existsSync(path));
  if (found) return found;
  const cause = given ? `${variable} is ${given}, which does not exist` : `${names[0]} is not on PATH`;
  throw new Error(
    `${cause}. Install it (on Debian: apt-get install ${debianPackage}), or give its path in ${variable}.`,
  );
}

/** Runs a program until the test ends. Gives a function that returns its output so far, and throws if it has ended. */
export function startProgram(path: string, args: string[], env: NodeJS.ProcessEnv = {}): () => string {
  // In a group of its own, so that the processes that it starts end with it.
  const child = spawn(path, args, { env: { ...process.env, ...env }, detached: true });
  const exited = once(child, 'exit');
  const hasEnded = () => child.exitCode !== null || child.signalCode !== null;
  onTestFinished(async () => {
    if (!hasEnded()) process.kill(-(child.pid as number));
    await exited;
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => {
      output += text;
    });
  }
  return () => {
    if (hasEnded()) throw new Error(`${path} ended early:\n${output}`);
    return output;
  };
}

/** An expression for JSON text that `unwrap` turns into the value, or into the error that was thrown. */
export const wrap = (expression: string): string =>
  `(async () => (${expression}))().then((value) => ({ value }), (error) => ({ error: String(error) })).then(JSON.stringify)`;

export function unwrap<Result>(text: string): Result {
  const { value, error } = JSON.parse(text);
  if (error) throw new Error(`The page threw ${error}`);
  return value;
}
