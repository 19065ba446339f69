/** Chat with the agent that comes with the page. */
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Bytes } from '../../core/bytes';
import {
  fetchGeoQueryFile,
  GEOQUERY_DATABASE,
  geoQueryAddress,
  keepGeoQueryDatabase,
  keptGeoQueryDatabase,
} from '../../platform/browser/geoquery';
import { SHIPPED_AGENT } from '../../platform/shipped-agent';
import { FileInput } from '../file-input';
import { Notice } from '../notice';
import { ShippedOffer, shippedAgentWanted } from '../start/shipped-offer';
import type { PageProps } from '../state/controller';
import { kept } from '../state/kept';
import { useAnswer } from '../state/use-answer';
import { useKept } from '../state/use-kept';
import { connectShippedChat } from '../workers/workers';
import type { ChatAgent } from './agents';
import { Composer } from './composer';
import { activityOf, prepare } from './conversation';
import { Rounds } from './rounds';

/** An imported adapter is step 0 of its run. */
const TRAINED = { step: 0, title: 'Trained' };

/** For a browser that cannot store it. */
const heldDatabase = kept<Bytes | undefined>('shipped-agent/database', undefined, 'page');

/** Nothing, if it would have to be downloaded and that has not been asked for. */
async function findDatabase(wanted: boolean, given?: File): Promise<Bytes | undefined> {
  let database = heldDatabase.get() ?? (await keptGeoQueryDatabase());
  if (wanted) database ??= await keepGeoQueryDatabase(given ?? (await fetchGeoQueryFile(GEOQUERY_DATABASE)));
  heldDatabase.set(database);
  return database;
}

function GiveDatabase({ error, onTry }: { error: string; onTry(file?: File): void }): JSX.Element {
  return (
    <div class="card stack">
      <Notice kind="error">{error}</Notice>
      <p>
        The agent needs the database, which we do not redistribute. Try again, or get{' '}
        <a href={geoQueryAddress(GEOQUERY_DATABASE)} target="_blank" rel="noreferrer">
          {GEOQUERY_DATABASE}
        </a>{' '}
        some other way and drop it here.
      </p>
      <label class="drop" onDrop={({ dataTransfer }) => onTry(dataTransfer?.files[0])}>
        <span>
          Drop or <u>pick the database</u>
        </span>
        <FileInput hidden onPick={([file]) => onTry(file)} />
      </label>
      <div class="row">
        <button type="button" onClick={() => onTry()}>
          Try again
        </button>
      </div>
    </div>
  );
}

function Questions({ database, wanted }: { database: Bytes; wanted: boolean }): JSX.Element {
  const agent: ChatAgent = {
    name: 'shipped-agent/chat',
    version: SHIPPED_AGENT.model,
    trained: TRAINED,
    connect: (signal) => connectShippedChat(database, signal),
  };
  useEffect(() => {
    if (wanted && !activityOf(agent).get().busy) prepare(agent, TRAINED.step);
  }, []);
  return (
    <>
      <Rounds agent={agent} />
      <Composer agent={agent} remembers={false} />
    </>
  );
}

export function ShippedChat({ controller }: PageProps): JSX.Element {
  const [wanted] = useKept(shippedAgentWanted);
  const [attempt, setAttempt] = useState<{ file?: File }>({});
  const { value, error } = useAnswer(wanted && attempt, async () => ({
    database: await findDatabase(wanted, attempt.file),
  }));
  return (
    <>
      <h1>Ask a trained agent</h1>
      <p>
        Ask about the states, cities, rivers, lakes and mountains of the United States. Granite 4.0 350M answers twice:
        as it was released, and after an hour of training from reward alone. It writes a query, and the rows are its
        answer, which may be wrong.
        {!wanted &&
          value?.database &&
          ` A message downloads ${SHIPPED_AGENT.model} from Hugging Face, unless this browser still has it.`}{' '}
        You can also <a href={controller.href('chat')}>chat with your own agent</a>.
      </p>
      {error && <GiveDatabase error={error} onTry={(file) => setAttempt({ file })} />}
      {wanted && !value && !error && <p class="hint">Fetching the database…</p>}
      {value &&
        (value.database ? (
          <Questions database={value.database} wanted={wanted} />
        ) : (
          <ShippedOffer controller={controller} />
        ))}
    </>
  );
}
