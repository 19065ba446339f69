/** `rehearse`: picks the command, and turns what goes wrong into a message and an exit code. */
import { InputError, isInputError } from '../core/errors';
import { nodePlatform } from '../platform/node/platform';
import { PRESETS } from '../settings/presets';
import { api } from './api';
import { branch } from './branch';
import { chat } from './chat';
import { check } from './check';
import { type Command, INTERRUPTED, interrupt } from './command';
import { evaluate } from './eval';
import { experiment } from './experiment';
import { exportRun } from './export';
import { type FlagName, parseFlags } from './flags';
import { generate } from './generate';
import { importAdapter } from './import';
import { init } from './init';
import { data, settings } from './inspect';
import { Output } from './output';
import { page } from './page';
import { play } from './play';
import { pretrain } from './pretrain';
import { printable } from './printable';
import { runs } from './runs';
import { serve } from './serve';
import { train } from './train';

const COMMANDS = new Map<string, Command>(
  Object.entries({
    init,
    train,
    eval: evaluate,
    branch,
    chat,
    play,
    check,
    data,
    experiment,
    generate,
    export: exportRun,
    import: importAdapter,
    api,
    serve,
    page,
    runs,
    pretrain,
    settings,
  }),
);

const HELP = `Usage: rehearse COMMAND [FLAGS]

${[...COMMANDS.values()].map(({ usage, summary }) => `  ${usage}\n      ${summary}`).join('\n')}

Flags of every command but init, pretrain, export, experiment, page and runs:
  --preset NAME         ${Object.keys(PRESETS).join(', ')}
  --config FILE         settings as JSON
  --set PATH=VALUE      one setting; may be repeated
  --model HUB_ID|DIR    a Llama, Qwen2, Qwen3 or Granite model
  --data FILE           tasks, questions, passages or a database; may be repeated
  --env FILE|URL        your own environment, in JavaScript or TypeScript; or an OpenEnv server
  --trust               run your environment as an ordinary Node module, with your files and network
  --task-ids DIR        with --env URL, AppWorld's lists of tasks
  --seed N
  --backend NAME        auto, webgpu, simd or reference
  --workers N           simulator workers; chat has none
  --json                one JSON object a line`;

async function main(args: string[]): Promise<void> {
  const { values: flags, positionals } = parseFlags(args);
  const [name = 'help', ...files] = positionals;
  if (flags.help || name === 'help') {
    console.log(HELP);
    return;
  }
  const command = COMMANDS.get(name);
  if (!command) throw new InputError(`There is no command "${name}". Choose from: ${[...COMMANDS.keys()].join(', ')}.`);
  const stray = Object.keys(flags).find((flag) => !command.flags.includes(flag as FlagName));
  if (stray || (files.length > 0 && !command.takesFiles)) {
    throw new InputError(
      `${name} does not take ${stray ? `--${stray}` : `"${files[0]}"`}. Usage: rehearse ${command.usage}`,
    );
  }
  const output = new Output(flags.json === true, flags.episodes);
  await command
    .run({ flags, files, output, platform: nodePlatform(import.meta.url, { trust: flags.trust }) })
    .finally(() => output.clearBar());
}

/** What a shell reports for a program that SIGPIPE ended. */
const READER_LEFT = 141;
let outputError: NodeJS.ErrnoException | undefined;

function report(error: unknown): number {
  if (error instanceof Error && error.name === 'AbortError') {
    const cause = outputError ? 'Stopped, because the output was closed' : 'Interrupted';
    console.error(`${cause}. Finished steps of training are saved; train or pretrain goes on with --resume.`);
    return outputError ? READER_LEFT : INTERRUPTED;
  }
  console.error(isInputError(error) ? printable(error.message) : error);
  return isInputError(error) ? 2 : 1;
}

// A reader such as `head` may leave early. Long work then stops as it does on Ctrl-C, and lets go of its lock.
process.stdout.on('error', (error) => {
  outputError ??= error;
  interrupt();
});
process.stderr.on('error', () => {}); // there is nowhere left to say it

const code = await main(process.argv.slice(2)).then(() => 0, report);
// Dawn and open ports would keep the process alive, so it ends itself once its output is through.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
if (!outputError || outputError.code === 'EPIPE') process.exit(code);
process.exit(report(new InputError(`The output cannot be written (${outputError.message}). Send it elsewhere.`)));
