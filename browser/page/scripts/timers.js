// Lets the driver ask whether an action has set a short timer or asked for a frame, as a search box does that waits for a pause in typing.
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

  /** @type {Map<number, {origin: number, asked: number}>} Callbacks that wait for a frame, but for those of a running animation. */
  const drawing = new Map();
  /** @type {Chain | undefined} */
  let inFrame;
  window.requestAnimationFrame = new Proxy(window.requestAnimationFrame, {
    apply(request, self, args) {
      const [callback] = args;
      if (typeof callback !== 'function') return apply(request, self, args);
      const chain = inFrame ? { origin: inFrame.origin, depth: inFrame.depth + 1 } : { origin: now(), depth: 0 };
      /** @param {number} time */
      args[0] = (time) => {
        drawing.delete(id);
        inFrame = chain;
        try {
          callback(time);
        } finally {
          inFrame = undefined;
        }
      };
      const id = apply(request, self, args);
      if (drawing.size > 1000) drawing.clear();
      if (chain.depth <= deepest) drawing.set(id, { origin: chain.origin, asked: now() });
      return id;
    },
  });
  // One that was cancelled, or whose frame is never drawn, lapses.
  window.addEventListener('oa-frames', (event) => {
    const since = Number(/** @type {CustomEvent<string>} */ (event).detail);
    for (const { origin, asked } of drawing.values()) {
      if (origin >= since && now() - asked < 1000) event.preventDefault();
    }
  });

  // Worlds share events, so the question is an event and the answer is to cancel it.
  window.addEventListener('oa-timers', (event) => {
    const [since, until] = String(/** @type {CustomEvent<string>} */ (event).detail).split(' ').map(Number);
    for (const timer of pending.values()) {
      if (timer.origin >= since && timer.due <= until) event.preventDefault();
    }
  });
})();
