// Keeps a copy of the built app, and answers from it when the server cannot be reached.

/** The build puts these two before the code. */
declare const APP_FILES: string[];
declare const BUILD_ID: string;

/** TypeScript's `webworker` library cannot be loaded beside `dom`. */
interface WorkerEvent extends Event {
  readonly request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
declare const clients: { claim(): Promise<void> };
declare const registration: ServiceWorkerRegistration;

const cachePrefix = `driftscope ${registration.scope} `;
const cacheName = cachePrefix + BUILD_ID;

function on(type: string, listener: (event: WorkerEvent) => void): void {
  addEventListener(type, (event) => listener(event as WorkerEvent));
}

async function deleteOldCaches(): Promise<void> {
  for (const name of await caches.keys()) {
    if (name.startsWith(cachePrefix) && name !== cacheName) await caches.delete(name);
  }
}

async function fetchWithCacheFallback(request: Request): Promise<Response> {
  const response = await fetch(request).catch(() => Response.error());
  // A tab of an older build may ask for a reader that the server no longer has.
  if (response.ok) return response;
  const path = new URL(request.url).pathname.replace(/\/$/, '/index.html');
  const copy = await caches.match(path, { cacheName, ignoreVary: true });
  // Some hosts redirect index.html to its directory, and a navigation refuses a redirected response.
  return copy?.redirected ? new Response(copy.body, copy) : (copy ?? response);
}

on('install', (event) => {
  event.waitUntil(caches.open(cacheName).then((cache) => cache.addAll(APP_FILES)));
});

on('activate', (event) => event.waitUntil(deleteOldCaches().then(() => clients.claim())));

on('fetch', (event) => {
  const { request } = event;
  if (request.url.startsWith(registration.scope))
    event.respondWith(fetchWithCacheFallback(request));
});
