/** From a tool's result to the text that a model reads. */
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';

/** What is not text is named, since its bytes would only fill the model's context. */
function blockText(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `[link: ${block.uri}]`;
  if (block.type !== 'resource') return `[${block.type}: ${block.mimeType}]`;
  const { resource } = block;
  return 'text' in resource
    ? resource.text
    : `[file: ${resource.uri}${resource.mimeType ? `, ${resource.mimeType}` : ''}]`;
}

export function textOf({ content = [], structuredContent }: CallToolResult): string {
  if (content.length === 0 && structuredContent !== undefined) return JSON.stringify(structuredContent);
  return content.map(blockText).join('\n');
}
