import type { App } from '../api';
import { apiDocs } from './api-docs';
import { files } from './files';
import { messages } from './messages';
import { music } from './music';
import { notes } from './notes';
import { payments } from './payments';
import { supervisor } from './supervisor';
import { todo } from './todo';

export const APPS: readonly App[] = [apiDocs, supervisor, files, messages, music, notes, payments, todo];
