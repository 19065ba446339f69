import type { Command } from './command';

export const exportRun: Command = { usage: 'export', summary: '', flags: [], async run() {} };
