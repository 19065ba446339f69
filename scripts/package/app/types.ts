import { train as trainInBrowser } from 'rehearse/browser';
import { defineEnvironment } from 'rehearse/env';
import { evaluate, loadAgent, train } from 'rehearse/node';

const { step } = await train({ run: 'a', data: ['a.csv'], settings: { lora: { rank: 4 } } });
export const success: number = (await evaluate({ run: 'a', step })).success;
export const content: string = (await (await loadAgent()).reply([{ role: 'user', content: 'Hello' }])).content;

// @ts-expect-error A rank is a number.
await train({ run: 'a', settings: { lora: { rank: 'four' } } });
// @ts-expect-error A browser takes files, not paths.
await trainInBrowser({ run: 'a', data: ['a.csv'] });
// @ts-expect-error It needs a definition.
defineEnvironment();
