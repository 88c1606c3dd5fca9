import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join, sep } from 'node:path';
import { CONTENT_POLICY } from '../core/content-policy';

const MEDIA_TYPES: Readonly<Record<string, string>> = {
  '.css': 'text/css; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.md': 'text/plain; charset=utf-8',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

const HEADERS = {
  'Content-Security-Policy': `${CONTENT_POLICY}; frame-ancestors 'none'`,
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-cache',
};

/** Any other host name indicates DNS rebinding. The port may be a tunnel's. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** Requests are looked up in this list and never made into paths, so they cannot leave the app. */
async function listAppFiles(directory: string): Promise<Map<string, string>> {
  const names = await readdir(directory, { recursive: true });
  const routes = names.map((name): [string, string] => [
    encodeURI(`/${name.replaceAll(sep, '/')}`),
    join(directory, name),
  ]);
  return new Map([...routes, ['/', join(directory, 'index.html')]]);
}

interface HttpResponse {
  readonly status: number;
  readonly body: Uint8Array | string;
  readonly type?: string;
}

async function createResponse(
  request: IncomingMessage,
  routes: Map<string, string>,
): Promise<HttpResponse> {
  if (!LOOPBACK_HOST.test(request.headers.host ?? '')) return { status: 403, body: 'Forbidden' };
  if (request.method !== 'GET' && request.method !== 'HEAD') {
    return { status: 405, body: 'Method not allowed' };
  }
  const path = routes.get((request.url ?? '').split('?')[0]);
  const body = path && (await readFile(path).catch(() => undefined));
  if (!path || !body) return { status: 404, body: 'Not found' };
  return { status: 200, body, type: MEDIA_TYPES[extname(path)] ?? 'application/octet-stream' };
}

/** Serves the built app in `directory` on the loopback interface. Port 0 selects a free port. */
export async function serveApp(
  directory: string,
  port: number,
): Promise<{ url: string; server: Server }> {
  const routes = await listAppFiles(directory);
  const server = createServer((request, response) => {
    void createResponse(request, routes).then(({ status, body, type = 'text/plain' }) => {
      response.writeHead(status, { ...HEADERS, 'Content-Type': type }).end(body);
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, server };
}
