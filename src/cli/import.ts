import type { Command } from './command';

export const importAdapter: Command = { usage: 'import', summary: '', flags: [], async run() {} };
