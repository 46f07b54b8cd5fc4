// Lets the driver ask whether an action has set a short timer, as a search box does that waits for a pause in typing.
// Chrome's protocol does not report timers, so this alone runs in the page's own world. A page that defeats it loses only that wait.
(() => {
  'use strict';
  /** @typedef {{origin: number, depth: number}} Chain A timer and those that it set in turn. */

  const longestDelay = 2000;
  // A longer chain is a clock or a poll.
  const deepest = 2;
  const { now } = Date;
  const { apply } = Reflect;
  /** @type {Map<number, Chain & {due: number}>} */
  const pending = new Map();
  /** @type {Chain | undefined} */
  let running;
  const soon = queueMicrotask.bind(window);
  /** Ends a callback's turn after the promises that it settled, since a loop that awaits a timer goes on there. @param {number} rounds */
  const finish = (rounds) => soon(() => (rounds ? finish(rounds - 1) : (running = undefined)));

  window.setTimeout = new Proxy(window.setTimeout, {
    apply(setTimeout, self, args) {
      const [callback, delay = 0] = args;
      if (typeof callback !== 'function' || typeof delay !== 'number' || !(delay <= longestDelay)) return apply(setTimeout, self, args);
      const chain = running ? { origin: running.origin, depth: running.depth + 1 } : { origin: now(), depth: 0 };
      /** @this {Window} @param {unknown[]} given */
      args[0] = function (...given) {
        pending.delete(id);
        running = chain;
        try {
          return apply(callback, this, given);
        } finally {
          finish(8);
        }
      };
      const id = apply(setTimeout, self, args);
      if (chain.depth <= deepest) pending.set(id, { ...chain, due: now() + delay });
      return id;
    },
  });

  for (const name of /** @type {const} */ (['clearTimeout', 'clearInterval'])) {
    window[name] = new Proxy(window[name], {
      apply(clear, self, args) {
        pending.delete(args[0]);
        return apply(clear, self, args);
      },
    });
  }

  // Worlds share events, so the question is an event and the answer is to cancel it.
  window.addEventListener('oa-timers', (event) => {
    const [since, until] = String(/** @type {CustomEvent<string>} */ (event).detail).split(' ').map(Number);
    for (const timer of pending.values()) {
      if (timer.origin >= since && timer.due <= until) event.preventDefault();
    }
  });
})();
