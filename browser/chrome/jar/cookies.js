// Tells of a cookie that a script sets, for which Chrome has no event. It runs in a world of its own, out of the page's sight.
addEventListener("DOMContentLoaded", () => {
  if (window !== top || !origin.startsWith("http")) return;
  const report = () => globalThis.oaCookies?.("");
  report();
  if (globalThis.cookieStore) {
    cookieStore.addEventListener("change", report);
    return;
  }
  // A page on plain HTTP has no such event either, unless it is on this machine.
  let known = document.cookie;
  setInterval(() => {
    if (known !== document.cookie) report();
    known = document.cookie;
  }, 1000);
});
