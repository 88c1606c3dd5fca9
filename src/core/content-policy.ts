/** The only other origin that the web app can reach, for the opt-in basemap. */
export const BASEMAP_ORIGIN = 'https://tile.openstreetmap.org';

/** Built into index.html, so that it holds on any host, and sent by our server for the workers. */
export const CONTENT_POLICY = [
  "default-src 'self'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  `connect-src 'self' data: blob: ${BASEMAP_ORIGIN}`,
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');
