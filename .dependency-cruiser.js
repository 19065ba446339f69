const libraries = ['core', 'tensor', 'model', 'chat', 'sandbox', 'data', 'envs', 'rollout', 'rl', 'train', 'store'];

/** Each folder of `src`, and the other folders that it may import. Imports of types count. */
const mayImport = {
  core: [],
  tensor: ['core'],
  model: ['core', 'tensor'],
  chat: ['core'],
  sandbox: ['core'],
  data: ['core'],
  envs: ['core', 'sandbox'],
  rollout: ['core', 'chat'],
  rl: ['core'],
  train: ['core', 'rl'],
  store: ['core'],
  endpoint: ['core'],
  export: ['core', 'tensor', 'model', 'chat'],
  pretrain: ['core', 'tensor', 'model', 'chat', 'rl'],
  host: [...libraries, 'pretrain', 'endpoint', 'export'],
  ui: ['core', 'host'],
  cli: ['core', 'host'],
};

/** @type {(folders: string[]) => string} */
const inside = (folders) => `^src/(${folders.join('|')})/`;

/** @type {import('dependency-cruiser').IConfiguration} */
export default {
  forbidden: [
    ...Object.entries(mayImport).map(([folder, allowed]) => ({
      name: `${folder}-may-import-${allowed.join('-') || 'nothing'}`,
      severity: /** @type {const} */ ('error'),
      from: { path: inside([folder]) },
      to: { path: '^src/', pathNot: inside([folder, ...allowed]) },
    })),
    {
      name: 'folder-is-not-in-the-table',
      severity: 'error',
      from: { path: '^src/', pathNot: inside(Object.keys(mayImport)) },
      to: {},
    },
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    { name: 'no-unresolved-imports', severity: 'error', from: {}, to: { couldNotResolve: true } },
    {
      name: 'source-needs-no-tooling',
      severity: 'error',
      from: { path: '^src/' },
      to: { path: '^(test|bench|scripts)/' },
    },
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default', 'types'],
      mainFields: ['module', 'main', 'types'],
    },
  },
};
