// Hands over a page's local storage as it sets off for another. Chrome drops the events of what was
// stored just before, which is how most sign-ins end. It runs in a world of its own, out of the page's sight.
if (window === top) {
  const report = () => oaLeaving(JSON.stringify({ origin: location.origin, items: Object.fromEntries(Object.entries(localStorage)) }));
  globalThis.navigation?.addEventListener("navigate", (/** @type {NavigateEvent} */ event) => {
    if (event.destination.sameDocument) return;
    report();
    // The script that navigates may go on to store more.
    queueMicrotask(report);
  });
}
