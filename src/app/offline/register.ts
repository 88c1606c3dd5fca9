// After loading, so that copying the app for offline use never delays the first picture.
addEventListener('load', () => {
  // Pages outside a secure context have no service workers, and a full disk refuses the copy.
  navigator.serviceWorker?.register('./service-worker.js').catch((error: unknown) => {
    console.warn('Driftscope will not be available offline.', error);
  });
});
