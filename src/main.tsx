import './app/offline/no-eval';
import '@mantine/core/styles.css';
import './app/shell/global.css';
import { MantineProvider, Tooltip } from '@mantine/core';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { startMap } from './app/map/start';
import { bindKeys } from './app/store/key-map';
import { App } from './app/shell/App';
import { APP_KEY_BINDINGS } from './app/shell/key-bindings';
import { cssVariables, theme } from './app/shell/theme';
import { app } from './app/app';
import { bindPinInput } from './app/features/tuning/pins-on-map';
import { collectHandles } from './app/persistence/file-handles';
import { startDevice } from './app/shell/device';
import { startUrlState } from './app/persistence/url-state';

void startDevice();
bindKeys(...APP_KEY_BINDINGS);
bindPinInput(app);
collectHandles();
startMap();
startUrlState(app);

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <MantineProvider theme={theme} cssVariablesResolver={cssVariables} forceColorScheme="dark">
      <Tooltip.Group openDelay={400}>
        <App />
      </Tooltip.Group>
    </MantineProvider>
  </StrictMode>,
);
