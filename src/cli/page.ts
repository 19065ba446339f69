import type { Command } from './command';

export const page: Command = { usage: 'page', summary: '', flags: [], async run() {} };
