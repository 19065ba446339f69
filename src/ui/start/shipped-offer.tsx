import type { JSX } from 'preact';
import { SHIPPED_AGENT } from '../../platform/shipped-agent';
import { fileSize } from '../format';
import type { PageProps } from '../state/controller';
import { kept } from '../state/kept';

/** Set by the click. A link or a reload never starts these downloads. */
export const shippedAgentWanted = kept('shipped-agent/wanted', false, 'page');

export function ShippedOffer({ controller }: Pick<PageProps, 'controller'>): JSX.Element {
  const { item, model, bytes } = SHIPPED_AGENT;
  const open = (): void => {
    shippedAgentWanted.set(true);
    if (controller.page.state.route.view !== 'chat') controller.go('chat', item);
  };
  return (
    <section class="card stack" aria-label="A trained agent">
      <p>
        We trained a real model in the same way. It answers questions on the geography of the United States by querying
        a database.
      </p>
      <div class="row">
        <button type="button" onClick={open}>
          Ask a trained agent
        </button>
      </div>
      <p class="hint">
        This downloads {model} from Hugging Face ({Math.round(bytes.model / 1e6)} MB), our adapter from this site (
        {fileSize(bytes.adapter)}), and the GeoQuery database from GitHub ({fileSize(bytes.database)}). Your questions
        stay here.
      </p>
    </section>
  );
}
