import { exposeToPage } from '../../platform/browser/connection';
import { previewSql } from './sql-preview';

const api = { previewSql };

export type SqlPreviewApi = typeof api;
exposeToPage(api);
