/** The shipped agent as a job for Chat. It lives in memory only, and is no saved run. */
import QUESTIONS from '../../../experiments/geoquery/examples.jsonl?raw';
import type { ModelSource } from '../../core/model-source';
import { readDataset } from '../../data';
import { download } from '../../data/download';
import { adapterPlan, startFrom } from '../../export/import-adapter';
import { browserPlatform, publicUrl } from '../../platform/browser/platform';
import { SHIPPED_AGENT } from '../../platform/shipped-agent';
import { configOf } from '../../settings/plan';
import { chunksOf } from '../../store/browser/blob-chunks';
import { memoryStore } from '../../store/memory-store';
import { modelSource } from '../../store/model-files';
import type { ChatJob } from './chat-job';

/** The rows are the answer, and so a person is shown more of them than the model was. */
const FOR_PEOPLE = { 'env.stopAtRows': 'true', 'env.results': '20' };

function shippedAdapter(): ModelSource {
  const { folder, files } = SHIPPED_AGENT;
  return modelSource({ name: folder }, async (file) => {
    if (!files.includes(file)) return undefined;
    const { blob } = await download(publicUrl(`${folder}/${file}`).href);
    return { size: blob.size, chunks: chunksOf(new File([blob], file)) };
  });
}

/** The environment needs tasks in `train`. Our own dozen questions serve, so GeoQuery's are never fetched. */
function questions(): Uint8Array {
  const rows = QUESTIONS.trim().split('\n');
  return new TextEncoder().encode(JSON.stringify(rows.map((row) => ({ ...JSON.parse(row), split: 'train' }))));
}

export async function shippedJob(database: Uint8Array): Promise<ChatJob> {
  const [adapter, platform] = [shippedAdapter(), browserPlatform(() => {})];
  const plan = await adapterPlan(adapter);
  const wanted = configOf({ ...plan, settings: { ...plan.settings, ...FOR_PEOPLE } });
  return {
    config: wanted,
    platform,
    dataset: readDataset([
      { name: 'geography.sqlite', bytes: database },
      { name: 'questions.json', bytes: questions() },
    ]),
    async checkpoints() {
      const { config, modelHashes, checkpoint } = await startFrom(adapter, wanted, platform);
      const store = memoryStore();
      await store.setHeader({ config, dataSha256: '', modelHashes });
      await store.commit(checkpoint, [], []);
      return { config, store };
    },
  };
}
