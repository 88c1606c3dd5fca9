import { cpSync } from 'node:fs';
import { resolve } from 'node:path';
import { serveApp } from '../../src/node/server';
import { AppPage } from '../support/app-page';
import { expect, test } from '../support/browser';

test.use({ serviceWorkers: 'allow' });

test('works under a sub-path, asks no other origin, and runs offline after one visit', async ({
  page,
  context,
}, info) => {
  cpSync(
    resolve(process.env.DRIFTSCOPE_DIST ?? 'dist', 'app'),
    info.outputPath('site/tools/insar'),
    { recursive: true },
  );
  const { url, server } = await serveApp(info.outputPath('site'), 0);
  const home = `${url}tools/insar/`;
  const [asked, askedByPage]: string[][] = [[], []];
  context.on('request', (request) => asked.push(request.url()));
  page.on('request', (request) => askedByPage.push(request.url()));
  await page.goto(`${home}index.html`);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await new Promise((closed) => server.close(closed).closeAllConnections());

  await page.goto(home);
  const app = new AppPage(page);
  await app.openSample();
  await app.setPairs({ Skip: 256 });
  await app.run();
  expect((await app.exportOffsets()).azimuth.some(Number.isFinite)).toBe(true);
  expect(asked.filter((each) => each.startsWith('http') && !each.startsWith(home))).toEqual([]);
  expect(askedByPage.filter((each) => /hdf5|h5wasm|geotiff/i.test(each))).toEqual([]);
});

test('the page’s own policy stops requests to other origins and injected scripts', async ({
  page,
  appUrl,
}) => {
  // Without our server's headers, as on any static host.
  await page.route(appUrl, async (route) => {
    await route.fulfill({ body: await (await route.fetch()).text(), contentType: 'text/html' });
  });
  await page.goto('./');
  // The same test server, under a name that makes it another origin.
  const elsewhere = appUrl.replace('127.0.0.1', 'localhost');
  const blocked = await page.evaluate(async (address) => {
    const directives = new Set<string>();
    const allSeen = new Promise((seen) => {
      document.addEventListener('securitypolicyviolation', ({ effectiveDirective }) => {
        if (directives.add(effectiveDirective).size === 3) seen(undefined);
      });
    });
    await fetch(address, { mode: 'no-cors' }).catch(() => {});
    new Image().src = address;
    document.head.append(
      Object.assign(document.createElement('script'), { text: 'document.title = "ran"' }),
    );
    await allSeen;
    return [...directives].sort();
  }, elsewhere);
  expect(blocked).toEqual(['connect-src', 'img-src', 'script-src-elem']);
  expect(await page.title()).not.toBe('ran');
});
