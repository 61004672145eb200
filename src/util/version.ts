// The bundler inlines the file; an import would take it into the compiler's source tree.
// eslint-disable-next-line @typescript-eslint/no-require-imports
export const VERSION: string = require('../../package.json').version;
