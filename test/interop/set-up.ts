/** Makes the Python environment, unless REHEARSE_VENV names one. */
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { PYTHON, VENV } from './python';

export default function setUp() {
  if (process.env.REHEARSE_VENV) {
    if (!existsSync(PYTHON)) throw new Error(`REHEARSE_VENV names no virtual environment: there is no ${PYTHON}.`);
    return;
  }
  if (!existsSync(PYTHON)) execFileSync('python3', ['-m', 'venv', VENV], { stdio: 'inherit' });
  execFileSync(PYTHON, ['-m', 'pip', 'install', '-q', '-r', 'test/interop/requirements.txt'], { stdio: 'inherit' });
}
