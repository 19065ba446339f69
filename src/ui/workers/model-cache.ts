/** The cache of models, for the page. */
export { type CachedModel, deleteCachedModel, listCachedModels } from '../../store/browser/cached-models';
