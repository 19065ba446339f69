/** The production page in Chromium, for the benchmarks that train in it. */
import { PageDriver } from '../test/browser/page/driver';
import { buildSite } from '../test/browser/page/site';
import { launchChromium } from '../test/support/browser';

/** Opens the Train view in a new tab, with the settings of a link's query. */
export type OpenTab = (query: string) => Promise<PageDriver>;

export async function withProductionPage(webgpu: boolean, use: (open: OpenTab) => Promise<void>): Promise<void> {
  const [site, browser] = [await buildSite(), await launchChromium(webgpu)];
  try {
    await use(async (query) => {
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
      page.setDefaultTimeout(3_600_000);
      const user = new PageDriver(page);
      await page.goto(`${site.isolated}#/train?${query}`);
      await user.button('Train').waitFor();
      return user;
    });
  } finally {
    await browser.close();
    await site.close();
  }
}
