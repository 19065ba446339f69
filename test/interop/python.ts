import { execFileSync } from 'node:child_process';
import { join, resolve } from 'node:path';

export const VENV = resolve(process.env.REHEARSE_VENV || 'dist/interop-venv');
export const PYTHON = join(VENV, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');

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
