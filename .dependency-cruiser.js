const capability = '^src/(ledger|webhooks|risk)';
const forbid = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

export default {
  forbidden: [
    forbid('no-cycles', 'Imports point one way.', {}, { circular: true }),
    forbid('resolvable', 'Every import resolves.', {}, { couldNotResolve: true }),
    forbid(
      'no-dev-packages',
      'They are absent once installed. The console has its own bundled.',
      { pathNot: '^src/console/' },
      { dependencyTypes: ['npm-dev'], dependencyTypesNot: ['type-only'] },
    ),
    forbid(
      'pure-kernel',
      'The kernel knows no framework, I/O or capability.',
      { path: '^src/kernel/' },
      { pathNot: ['^src/kernel/', '^node_modules/currency-codes/'] },
    ),
    forbid(
      'pure-domain',
      'A domain knows only itself and the kernel.',
      { path: `${capability}/domain/` },
      { pathNot: ['^src/$1/domain/', '^src/kernel/'] },
    ),
    forbid(
      'application-behind-ports',
      'Use cases know their domain and their ports.',
      { path: `${capability}/application/` },
      { pathNot: ['^src/$1/(domain|application)/', '^src/kernel/'] },
    ),
    forbid(
      'adapters-apart',
      'Adapters meet only through the application.',
      { path: `${capability}/adapters/([^/]+)/` },
      { path: '^src/[^/]+/adapters/', pathNot: '^src/$1/adapters/$2/' },
    ),
    forbid(
      'ledger-stands-alone',
      'The ledger knows no other capability.',
      { path: '^src/ledger/' },
      { path: '^src/(webhooks|risk)/' },
    ),
    forbid(
      'through-the-index',
      'Other capabilities know only what the ledger exports, and nothing of each other.',
      { path: '^src/(webhooks|risk)/' },
      { path: `${capability}/`, pathNot: ['^src/$1/', '^src/ledger/index\\.ts$'] },
    ),
    forbid(
      'platform-knows-no-capability',
      'What all capabilities share depends on none.',
      { path: '^src/platform/' },
      { path: '^src/', pathNot: '^src/(platform|kernel)/' },
    ),
    forbid(
      'console-over-rest',
      'The console runs in a browser, and knows the service only by its API.',
      { path: '^src/console/' },
      { path: '^src/', pathNot: '^src/(console|kernel)/' },
    ),
    forbid(
      'light-producer',
      'Other services import the producer without loading the service.',
      { path: '^src/producer\\.ts$' },
      { path: 'node_modules/(@nestjs|typeorm|pg|fastify|class-validator)/', reachable: true },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default'],
    },
  },
};
