/** The settings that let her environment reach beyond its sandbox, beside its code. */
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { SettingField } from '../form/setting-field';
import type { PageProps } from '../state/controller';
import { useProblems } from '../state/use-problems';

const FIELDS = [
  {
    path: 'env.url',
    label: 'MCP server (env.url)',
    description: 'For the part `mcp`: a Streamable HTTP address, such as `http://localhost:3001/mcp`.',
  },
  {
    path: 'endpoint.url',
    label: 'Endpoint (endpoint.url)',
    description: 'For `context.ask`: an OpenAI-compatible address, such as `http://localhost:11434/v1`.',
  },
  {
    path: 'endpoint.model',
    label: 'Its model (endpoint.model)',
    description: 'The name that the endpoint knows it by.',
  },
];

export function Addresses({ state: { draft, about, hide }, controller }: PageProps): JSX.Element | null {
  const [open, setOpen] = useState(FIELDS.some(({ path }) => path in draft.settings));
  const problems = useProblems(controller, draft);
  const offered = FIELDS.filter(({ path }) => !hide.includes('settings') && !hide.includes(path));
  if (offered.length === 0) return null;
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Use an MCP server, or ask another model</summary>
      <div class="fields">
        {offered.map(({ path, label, description }) => {
          const setting = about?.settings.find((each) => each.path === path);
          const { [path]: value, ...others } = draft.settings;
          return (
            setting && (
              <SettingField
                key={path}
                setting={{ ...setting, description }}
                label={label}
                value={value}
                problem={problems.settings.get(path)}
                onChange={(text) =>
                  controller.edit({ settings: text === '' ? others : { ...draft.settings, [path]: text } })
                }
              />
            )
          );
        })}
      </div>
    </details>
  );
}
