import type { App } from '../api';
import { apiDocs } from './api-docs';
import { files } from './files';
import { mail } from './mail';
import { messages } from './messages';
import { music } from './music';
import { notes } from './notes';
import { payments } from './payments';
import { shop } from './shop';
import { supervisor } from './supervisor';
import { todo } from './todo';

export const APPS: readonly App[] = [apiDocs, supervisor, files, mail, messages, music, notes, payments, shop, todo];
