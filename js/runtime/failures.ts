// Why a build did not start, and what would help.

type Stage = 'load' | 'inflate' | 'compile' | 'instantiate';

const USE_STATIC = "Import 'tfjs-backend-argand/static' in place of 'tfjs-backend-argand'.";
const USE_WORKERD =
  "Bundle with the export condition 'workerd', as Wrangler does, so that the binary is imported as a .wasm module.";

/** The hosts that forbid `import()`. */
const isServiceWorkerOrWorklet = () =>
  'ServiceWorkerGlobalScope' in globalThis || 'WorkletGlobalScope' in globalThis;

function adviceFor(stage: Stage, cause: string): string {
  if (globalThis.navigator?.userAgent === 'Cloudflare-Workers') return USE_WORKERD;
  if (/out of memory|allocat/i.test(cause)) return 'Free some memory and try again.';
  // The decoder of xz is WebAssembly too, so either stage may meet the policy.
  if (stage === 'inflate' || stage === 'compile') {
    if (/CSP|Content.Security|unsafe-eval|disallowed/i.test(cause))
      return "Allow 'wasm-unsafe-eval' in the script-src of the Content Security Policy.";
  }
  switch (stage) {
    case 'load':
      if (isServiceWorkerOrWorklet()) return USE_STATIC;
      return "Deploy all of the files that the bundler made, or the package's whole dist folder.";
    case 'inflate':
      return USE_STATIC;
    case 'compile':
      return 'Update the browser or runtime.';
    case 'instantiate':
      return 'Deploy the files of one version of the package together.';
  }
}

/**
 * Runs one stage of starting a build. If it fails, the Error gives the cause and what to do about
 * it.
 */
export async function inStage<T>(stage: Stage, work: () => T): Promise<Awaited<T>> {
  try {
    return await work();
  } catch (error) {
    const cause = String(error).replace(/\.$/, '');
    throw new Error(`${cause}. ${adviceFor(stage, cause)}`);
  }
}
