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
  /** By their paths. */
  settings?: Record<string, string | number | boolean>;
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

  button(name: string): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  press(name: string): Promise<void> {
    return this.button(name).click();
  }

  async go(view: 'Train' | 'Inspect' | 'Try it' | 'Chat' | 'Runs' | 'Lessons' | 'Speed'): Promise<void> {
    await this.page.getByRole('navigation').getByRole('link', { name: view }).click();
    await this.page.locator('nav [aria-current]', { hasText: view }).waitFor();
    await this.page.getByRole('heading', { level: 1 }).waitFor();
  }

  async unfold(summary: string): Promise<void> {
    const handle = this.page.locator('summary').getByText(summary, { exact: true });
    if (!(await handle.evaluate((element) => element.closest('details')?.open))) await handle.click();
  }

  /** What is left out stays as it is. */
  async fill({ job, model, folder, data, settings, ...common }: Form): Promise<void> {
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
    const values = Object.entries({ ...settings, ...common });
    if (values.length > 0) for (const summary of ['Settings', 'Rare settings']) await this.unfold(summary);
    for (const [path, value] of values) {
      const field = this.field(path);
      if (await field.evaluate(({ tagName }) => tagName === 'SELECT')) await field.selectOption(String(value));
      else await field.fill(String(value));
    }
  }

  /** Fills in the form and presses Train. */
  async start(form: Form): Promise<void> {
    await this.fill(form);
    await this.press('Train');
  }

  idle(): Promise<void> {
    return this.page.locator('main[data-activity=idle]').waitFor();
  }

  /** Waits until the page is at rest, and returns the status. Throws the page's error, if it shows one. */
  async rested(): Promise<string> {
    const errors = await this.refusal();
    if (errors) throw new Error(`The page says: ${errors}`);
    return this.status.innerText();
  }

  /** Waits until the page is at rest, and returns its errors. */
  async refusal(): Promise<string> {
    await this.idle();
    await this.page.getByRole('heading', { level: 1 }).waitFor();
    return (await this.alert.allInnerTexts()).join('\n');
  }

  /** Waits for the metrics of `step`, or of a later one. */
  async reach(step: number): Promise<void> {
    const failure = await this.page.waitForFunction((wanted) => {
      const headings = [...document.querySelectorAll('h2')].map(({ textContent }) => /^Step (\d+)/.exec(textContent));
      const error = document.querySelector('[role=alert]')?.textContent;
      return headings.some((match) => match && Number(match[1]) >= wanted) || error;
    }, step);
    const outcome = await failure.jsonValue();
    if (outcome !== true) throw new Error(`The page says: ${outcome}`);
  }

  /** A line about the run, such as `Backend` or `Weights SHA-256`; or a metric, by its label or its name. */
  async fact(name: string): Promise<string> {
    const row = this.run.locator('dl > div', { has: this.page.getByText(name, { exact: true }) });
    return (await row.locator('dd').first().textContent()) ?? '';
  }

  /** The cells of each row of held-out results. */
  async evaluations(): Promise<string[][]> {
    await this.unfold('Held-out success as a table');
    return (await this.run.locator('tbody tr').allInnerTexts()).map((row) => row.split('\t'));
  }

  /** Reads the first episode of `which`, such as `Step 2: training`, with its task, and comes back to Train. */
  async transcript(which: string): Promise<string> {
    await this.go('Inspect');
    await this.field('Step').selectOption({ label: which });
    const training = which.endsWith('training');
    const holder = training
      ? this.page.getByRole('region', { name: 'The chosen group' })
      : this.page.locator('.listed').first();
    if (!training) await holder.locator('summary').first().click();
    const parts = [holder.locator(training ? '.task' : 'summary').first(), holder.locator('.episode').first()];
    const text = `${await parts[0].innerText()}\n${await parts[1].innerText()}`;
    await this.go('Train');
    return text;
  }

  /** Waits until Chat is at rest. Throws the page's error, if it shows one. */
  async answered(): Promise<void> {
    await this.button('New conversation').waitFor();
    const errors = (await this.alert.allInnerTexts()).join('\n');
    if (errors) throw new Error(`The page says: ${errors}`);
  }

  /** Sends a message in Chat, and returns its part of the conversation once it has been answered. */
  async chat(text: string): Promise<Locator> {
    const rounds = this.page.getByRole('region', { name: /^Message \d/ });
    await this.field('Your message').fill(text);
    const round = rounds.nth(await rounds.count());
    await this.press('Send');
    await round.waitFor();
    await this.answered();
    return round;
  }

  /** The series that the chart draws. */
  curveShows(): Promise<(string | undefined)[]> {
    return this.page
      .locator('.chart [data-series]')
      .evaluateAll((all: SVGGElement[]) =>
        all.filter((series) => series.getBBox().width > 0).map(({ dataset }) => dataset.series),
      );
  }
}
