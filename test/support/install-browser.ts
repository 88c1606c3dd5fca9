import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { findChrome } from '../../src/node/chrome';

/** Only Debian's apt has a real Chromium: Ubuntu's package is a stub for a snap. */
function isDebian(): boolean {
  return (
    existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'))
  );
}

/** Runs before every suite. The GPU tests need the browser too, for its software adapter. */
export default function installBrowser(): void {
  if (findChrome()) return;
  const isRoot = process.getuid?.() === 0;
  const command =
    isRoot && isDebian()
      ? 'apt-get update && apt-get install -y --no-install-recommends chromium fonts-liberation'
      : `npx playwright install --no-shell ${isRoot ? '--with-deps ' : ''}chromium`;
  console.log(`No Chrome or Chromium was found. Installing one: ${command}`);
  execSync(command, {
    stdio: 'inherit',
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  });
  if (!findChrome()) throw new Error('The installed browser was not found. Set CHROME_PATH.');
}
