import type { PageProps } from '../state/controller';

/** Hands the user a file. `name` may be any text. */
export function download(blob: Blob, name: string, extension: string): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(blob);
  link.download = `${
    name
      .replace(/[^\p{L}\p{N}]+/gu, '-')
      .replace(/^-|-$/g, '')
      .slice(0, 80) || 'run'
  }.${extension}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function downloadRun({ page }: PageProps['controller'], id: string, name: string): Promise<void> {
  download(await page.ask((manager) => manager.pack(id, name)), name, 'rehearse.zip');
}
