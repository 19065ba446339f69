/** `npm run -s rehearse -- ARGS`: the command line, from a checkout. */
import { setUp } from './set-up.js';

await setUp({ nodeProgram: true });

// npm starts a script in the checkout, but the user's paths are relative to where the command was typed.
if (process.env.npm_lifecycle_event === 'rehearse' && process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);

// In this same process, so that streams, signals and the exit code need no passing on.
await import('../bin/rehearse.js');
