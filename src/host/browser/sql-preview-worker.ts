import { exposeToPage } from './connection';
import { previewSql } from './sql-preview';

const api = { previewSql };

export type SqlPreviewApi = typeof api;
exposeToPage(api);
