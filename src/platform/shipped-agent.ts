/** The trained agent that comes with the page. This file imports nothing, because the build reads it too. */
export const SHIPPED_AGENT = {
  /** Its name in the page's address, as in `#/chat/geoquery`. */
  item: 'geoquery',
  /** Of its adapter, in the checkout and on the site. */
  folder: 'results/geoquery',
  files: ['adapter_config.json', 'adapter_model.safetensors', 'chat_template.jinja', 'rehearse.json'],
  model: 'ibm-granite/granite-4.0-350m',
  /** What each download takes. A visitor reads these before anything is fetched. */
  bytes: { model: 712_000_000, adapter: 13_400_000, database: 65_536 },
};
