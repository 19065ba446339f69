/** The README of a TRL export. No text of the user's goes into it, so none can reach a shell. */
import type { RunConfig } from '../../core/config';
import type { Dataset } from '../../core/dataset';
import { descriptorOf } from '../../envs/list';
import { differences } from './settings';

export function trlReadme(
  config: RunConfig,
  step: number,
  { rows, ignoresSplits }: Partial<Dataset> = {},
  trusted = false,
): string {
  const readsData = descriptorOf(config.env).data !== undefined || rows !== undefined;
  const without = ignoresSplits ? ' Remove their `split` column first, because the run did not use it.' : '';
  const trust = trusted ? ' --trust' : '';
  const inPlace = trusted
    ? '\n\nThe environment runs with all your rights, and what it imports or starts is not in this folder. So `ENVIRONMENT` is the\npath of its file in your project.'
    : '';
  const job = `--config environment.json${trusted ? ' --env ENVIRONMENT' : ''}${trust}${readsData ? ' --data FILE' : ''}`;
  return `# Train on with TRL

This folder goes on from step ${step} of a run of Rehearse. Rehearse serves the environment, and TRL's \`GRPOTrainer\` trains
the adapter. Run each command in this folder, with Python 3.11 or later.${readsData ? ' Give `--data` for each file that the run read.' : ''}${without}${inPlace}

\`\`\`sh
pip install -r requirements.txt
rehearse serve ${job}    # leave it running
accelerate launch --config_file configs/cpu.yaml train.py --cpu
rehearse import --adapter trained ${job} --out returned
rehearse eval --run returned${trust}
\`\`\`

| File | Holds |
| --- | --- |
| \`train.py\`, \`rollout.py\`, \`episodes.py\` | The set-up (see \`--help\`), TRL's \`rollout_func\`, and the server's client |
| \`trainer.json\` | The run's settings. \`grpo\` takes any field of \`GRPOConfig\` |
| \`environment.json\` | The server's settings: the environment, the reward and the limits of an episode |
| \`tasks.jsonl\` | The tasks to train on, by split and index. \`prompt\` is only for you to read |
| \`adapter/\` | The adapter to start from |
| \`configs/\` | For accelerate: two CPU processes, several GPUs and several machines |

## On GPUs

The configs for GPUs and for several machines have not been run. Each process holds a whole copy of the model.

\`\`\`sh
accelerate launch --config_file configs/gpus.yaml --num_processes 4 train.py
accelerate launch --config_file configs/nodes.yaml --machine_rank 0 --main_process_ip ADDRESS train.py
\`\`\`

On several machines, start a server on each. To share one instead, start it with \`--host 0.0.0.0\`, name it with
\`train.py --server URL\`, and set \`REHEARSE_SERVER_TOKEN\` to the same secret for both.

For a larger model, give the same \`--model\` to \`rehearse serve\`, \`train.py\` and \`rehearse import\`. It starts a new
adapter, and will want a lower \`learning_rate\` than a tiny model does.

## Where TRL differs from this run

${[
  'The optimiser’s moments and the order of tasks start afresh.',
  'An episode that fails is left out of its group’s baseline, but may still count in the divisor of the loss.',
  ...differences(config),
]
  .map((line) => `- ${line}`)
  .join('\n')}
`;
}
