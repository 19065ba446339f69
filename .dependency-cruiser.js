const engine = ['tensor', 'model', 'chat', 'data', 'envs', 'rollout', 'rl', 'train', 'store', 'endpoint'];
const wiring = [...engine, 'settings', 'run', 'platform'];
const features = [
  'check',
  'experiment',
  'export',
  'pretrain',
  'serve',
  'questions',
  'speed',
  'library',
  'watch',
  'agent',
  'api',
];

/** Each folder of `src`, and the folders beside `core` that it may import. Imports of types count. */
const mayImport = {
  core: [],
  tensor: [],
  model: ['tensor'],
  chat: [],
  sandbox: [],
  data: [],
  envs: ['sandbox'],
  rollout: ['chat'],
  rl: [],
  train: ['rl'],
  endpoint: [],
  settings: ['rl', 'envs'],
  // It checks a stored run's settings, and reads run files, which are zips.
  store: ['settings', 'data'],
  run: [...engine, 'settings'],
  platform: [...engine, 'settings', 'run'],
  ...Object.fromEntries(features.map((feature) => [feature, wiring])),
  export: [...wiring, 'agent'],
  library: [...wiring, 'agent'],
  api: [...wiring, 'agent', 'serve'],
  ui: [...wiring, ...features],
  cli: [...wiring, ...features],
};

/** @type {(folders: string[]) => string} */
const inside = (folders) => `^src/(${folders.join('|')})/`;

/** @type {import('dependency-cruiser').IConfiguration} */
export default {
  forbidden: [
    ...Object.entries(mayImport).map(([folder, allowed]) => ({
      name: `${folder}-may-import-only-its-row`,
      severity: /** @type {const} */ ('error'),
      from: { path: inside([folder]) },
      to: { path: '^src/', pathNot: inside([folder, 'core', ...allowed]) },
    })),
    {
      name: 'folder-is-not-in-the-table',
      severity: 'error',
      from: { path: '^src/', pathNot: inside(Object.keys(mayImport)) },
      to: {},
    },
    {
      // The page and the command line list methods and environments before they load tfjs.
      name: 'lists-load-no-tfjs',
      severity: 'error',
      from: { path: inside(['core', 'rl', 'envs', 'settings']) },
      to: { path: '@tensorflow', dependencyTypesNot: ['type-only'] },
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
