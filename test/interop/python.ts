import { execFileSync } from 'node:child_process';
import { join, resolve } from 'node:path';

export const VENV = resolve(process.env.REHEARSE_VENV || 'dist/interop-venv');
export const program = (name: string) =>
  join(VENV, process.platform === 'win32' ? `Scripts/${name}.exe` : `bin/${name}`);
export const PYTHON = program('python');

/** Calls a function of theirs.py. */
export function theirs(name: string, args: object) {
  const input = JSON.stringify(args);
  const output = execFileSync(PYTHON, [resolve('test/interop/theirs.py'), name], {
    input,
    encoding: 'utf8',
    stdio: 'pipe',
  });
  return JSON.parse(output.trim().split('\n').at(-1) as string);
}
