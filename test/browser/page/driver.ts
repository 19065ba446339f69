/** Works the page as a user does, by its labels and roles. */
import type { Locator, Page } from 'playwright-core';

type Files = Parameters<Locator['setInputFiles']>[0];

export interface Form {
  /** A preset's name. A model or data imply `search-qa`. */
  job?: string;
  /** A hub id. */
  model?: string;
  /** The path of a model's folder. */
  folder?: string;
  data?: Files;
  backend?: string;
  steps?: number;
  /** `path=value` lines. */
  settings?: string;
}

export class PageDriver {
  readonly form: Locator;
  readonly run: Locator;
  readonly status: Locator;
  readonly savedRuns: Locator;
  readonly alert: Locator;

  constructor(readonly page: Page) {
    this.form = page.getByRole('form', { name: 'New run' });
    this.run = page.locator('section.run');
    this.status = this.run.getByRole('status');
    this.savedRuns = page.getByRole('region', { name: 'Saved runs' }).getByRole('listitem');
    this.alert = page.getByRole('alert');
  }

  field(label: string): Locator {
    return this.page.getByLabel(label, { exact: true });
  }

  /** What is left out stays as it is. */
  async fill({ job, model, folder, data, backend, steps, settings }: Form): Promise<void> {
    if (job ?? model ?? folder ?? data) await this.field('Job').selectOption(job ?? 'search-qa');
    if (model !== undefined) {
      await this.field('Model').selectOption('hub');
      await this.field('Hugging Face id').fill(model);
    }
    if (folder !== undefined) {
      await this.field('Model').selectOption('folder');
      await this.field('Model folder').setInputFiles(folder);
    }
    if (data !== undefined) await this.page.getByLabel('pick data files').setInputFiles(data);
    if (backend !== undefined) await this.field('Backend').selectOption(backend);
    if (steps !== undefined) await this.field('Steps').fill(String(steps));
    if (settings !== undefined) await this.field('Other settings').fill(settings);
  }

  press(name: 'Train' | 'Stop' | 'Resume'): Promise<void> {
    return this.page.getByRole('button', { name, exact: true }).click();
  }

  /** Fills in the form and presses Train. */
  async start(form: Form): Promise<void> {
    await this.fill(form);
    await this.press('Train');
  }

  /** Waits until the page is at rest, and returns the status. Throws the page's error, if it shows one. */
  async rested(): Promise<string> {
    await this.idle();
    const errors = await this.alert.allInnerTexts();
    if (errors.length > 0) throw new Error(`The page says: ${errors.join('\n')}`);
    return this.status.innerText();
  }

  /** Waits until the page is at rest, and returns its errors. */
  async refusal(): Promise<string> {
    await this.idle();
    return (await this.alert.allInnerTexts()).join('\n');
  }

  /** Waits for the metrics of `step`, or of a later one. */
  async reach(step: number): Promise<void> {
    const failure = await this.page.waitForFunction((wanted) => {
      const headings = [...document.querySelectorAll('h3')].map(({ textContent }) => /^Step (\d+)/.exec(textContent));
      const error = document.querySelector('[role=alert]')?.textContent;
      return headings.some((match) => match && Number(match[1]) >= wanted) || error;
    }, step);
    const outcome = await failure.jsonValue();
    if (outcome !== true) throw new Error(`The page says: ${outcome}`);
  }

  /** A line under the status, such as `Backend` or `Weights SHA-256`; or a metric, by its label or its name. */
  async fact(name: string): Promise<string> {
    const row = this.run.locator('dl > div', { has: this.page.getByText(name, { exact: true }) });
    return (await row.locator('dd').first().textContent()) ?? '';
  }

  /** The cells of each row of held-out results. */
  async evaluations(): Promise<string[][]> {
    return (await this.run.locator('tbody tr').allInnerTexts()).map((row) => row.split('\t'));
  }

  /** Opens the first transcript of `which`, such as `Step 2: training`, and returns its text. */
  async transcript(which: string): Promise<string> {
    await this.field('Transcripts').selectOption(which);
    const episode = this.run.locator('.episode').first();
    await episode.locator('summary').click();
    return episode.locator('.episode-body').innerText();
  }

  /** Whether the curve has any pixel in the colour of each series. */
  curveShows(): Promise<Record<string, boolean>> {
    return this.run.locator('canvas').evaluate(async (canvas: HTMLCanvasElement) => {
      await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
      const { data = [] } = canvas.getContext('2d')?.getImageData(0, 0, canvas.width, canvas.height) ?? {};
      const drawn = new Set<string>();
      for (let i = 0; i < data.length; i += 4) {
        const rgb = (data[i] << 16) | (data[i + 1] << 8) | data[i + 2];
        if (data[i + 3] === 255) drawn.add(`#${rgb.toString(16).padStart(6, '0')}`);
      }
      const colour = (series: string) => getComputedStyle(canvas).getPropertyValue(`--${series}`);
      return Object.fromEntries(['reward', 'dev', 'test'].map((series) => [series, drawn.has(colour(series))]));
    });
  }

  private idle(): Promise<void> {
    return this.form.getByRole('button', { name: 'Train', disabled: false }).waitFor();
  }
}
