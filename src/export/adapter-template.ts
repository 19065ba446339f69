/** An adapter may have been trained with another chat template than its base has. The run then keeps that one. */
import { type ChatSettings, parseChatFiles, type TemplateSource } from '../chat/files';
import { readTemplateFiles } from '../chat/read-files';
import { isTrainingTemplate, macroBody } from '../chat/training-template';
import type { ChatFiles } from '../core/chat';
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import type { ModelSource } from '../core/model-source';
import { readProvenance } from './provenance';

type Templates = Pick<RunConfig['chat'], 'template' | 'toolTemplate'>;

/**
 * A setting is trimmed where it is typed or linked, so its ends must not be spaces. The template may also use named
 * tokens, such as `eos_token`, to which the adapter gives other values.
 */
function asSetting(
  source: TemplateSource | undefined,
  { namedTokens }: ChatSettings,
  base: ChatSettings,
): string | undefined {
  if (!source) return undefined;
  const text = macroBody(source.text);
  const tokens = Object.entries(namedTokens)
    .filter(([name, token]) => text.includes(name) && token !== base.namedTokens[name])
    .map(([name, token]) => `{% set ${name} = ${JSON.stringify(token)} %}\n`);
  return `${tokens.join('')}${text}`.replace(/^(?=\s)/, "{{ '' }}").replace(/(?<=\s)$/, "{{ '' }}");
}

function checkTokens(adapter: string, template: string, own: ChatSettings, base: ChatSettings): void {
  const ids = new Map(base.tokenizer.added_tokens.map(({ content, id }) => [content, id]));
  const added = own.tokenizer.added_tokens.find(
    ({ content, id }) => template.includes(content) && ids.get(content) !== id,
  );
  if (!added) return;
  throw new InputError(
    `${adapter}: its chat template uses the token ${added.content}, which the base model lacks or numbers otherwise. ` +
      'Name the base that it was trained on, or merge it in PEFT and give the result as the model.',
  );
}

/** Nothing, where the adapter has no template or the base's own. */
export async function adapterTemplates(adapter: ModelSource, baseFiles: ChatFiles): Promise<Templates> {
  const base = parseChatFiles(baseFiles);
  const tokenizer = (await adapter.text('tokenizer.json')) ?? baseFiles.tokenizer;
  const own = parseChatFiles({ modelConfig: '{}', tokenizer, ...(await readTemplateFiles(adapter)) });
  const [template, toolTemplate] = [own.template, own.toolTemplate].map((each) => asSetting(each, own, base));
  const usual = [base.template, base.toolTemplate].map((each) => asSetting(each, base, base));
  if (template === undefined || (template === usual[0] && toolTemplate === usual[1])) return {};
  if (isTrainingTemplate(template)) {
    // Our own export wraps the template of its run, which is the base's unless its settings have another.
    const settings = (await readProvenance(adapter))?.settings;
    if (settings?.['chat.template'])
      return { template: settings['chat.template'], toolTemplate: settings['chat.toolTemplate'] };
    if (settings || (base.template && template.includes(macroBody(base.template.text)))) return {};
  }
  checkTokens(adapter.name, `${template}${toolTemplate ?? ''}`, own, base);
  return { template, ...(toolTemplate && { toolTemplate }) };
}
