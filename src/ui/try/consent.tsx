import type { ComponentChildren } from 'preact';
import { KeyField } from '../form/key-field';
import type { PageProps } from '../state/controller';
import { agreedEndpoint, allowedEndpoint } from '../state/endpoint';
import { hubToken } from '../state/hub-token';
import { kept } from '../state/kept';
import { serverIn } from '../state/server';
import { useKept } from '../state/use-kept';
import type { Agreed } from '../workers/agreed-platform';
import { OutsideServer } from './outside-server';
import { OwnCode } from './own-code';

/** For a worker of the job on show. Ask it for nothing outside `Consent`, which is where its server is agreed to. */
export function agreedFor({ state: { run, draft }, controller }: PageProps): Agreed {
  const server = serverIn(run?.settings ?? draft.settings);
  return {
    hubToken: hubToken.value,
    server,
    endpoint: agreedEndpoint(controller.training.keys, allowedEndpoint.get()),
  };
}

/** Shows its children once the user has agreed to any code, server and endpoint that the job on show has. */
export function Consent({
  state,
  controller,
  children,
}: PageProps & { children: ComponentChildren }): ComponentChildren {
  const { run, draft } = state;
  const settings = run?.settings ?? draft.settings;
  const source = run ? run.config.env.source : draft.source;
  const [server, endpoint] = [serverIn(settings), source && settings['endpoint.url']?.trim()];
  const [allowed, allow] = useKept(kept<string | undefined>('try/allowed-server', undefined, 'page'));
  const [connected, connect] = useKept(allowedEndpoint);
  let inner = children;
  if (server !== undefined && server !== allowed)
    inner = <OutsideServer address={server} hasOwnCode={source !== undefined} onAllow={() => allow(server)} />;
  else if (endpoint && endpoint !== connected) {
    inner = (
      <div class="card stack">
        <p>
          This job’s environment may ask the model at <code>{endpoint}</code>, and send it any part of an episode.
        </p>
        <KeyField address={endpoint} keys={controller.training.keys} />
        <div class="row">
          <button type="button" class="primary" onClick={() => connect(endpoint)}>
            Connect to the endpoint
          </button>
        </div>
      </div>
    );
  }
  const addresses = [server, endpoint].filter(Boolean).join(' and ');
  return source === undefined ? (
    inner
  ) : (
    <OwnCode source={source} addresses={addresses}>
      {inner}
    </OwnCode>
  );
}
