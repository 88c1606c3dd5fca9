import { expect, test } from '../support/browser';

test.use({ chromeFlags: [['--disable-gpu', '--disable-features=WebGPU'], { scope: 'worker' }] });

test('a browser without WebGPU is told what to do', async ({ app, page }) => {
  await expect(page.getByRole('heading', { name: 'Driftscope needs WebGPU' })).toBeVisible();
  await expect(page.getByRole('main')).toContainText('enable-unsafe-webgpu');
  await app.expectAccessible();
});
