// The driver's hands in one frame. It runs in an isolated world, so the page can neither see nor replace what it uses.
// Only rest waits: a sandboxed frame runs no timers, so the driver asks again instead.
/** @type {Record<symbol, object>} */ (globalThis)[Symbol.for('oa')] ??= (() => {
  'use strict';
  /** @typedef {{x: number, y: number}} Point */
  /** @typedef {Point & {problem?: 'gone' | 'hidden' | 'outside' | 'covered', frames?: number, animated?: boolean, still?: boolean}} Aim */
  /** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */

  // A form's fields shadow its properties by their names, in every world.
  const parentNode = /** @type {() => Node | null} */ (Object.getOwnPropertyDescriptor(Node.prototype, 'parentNode')?.get);

  /** @param {Element} element @param {string} selector */
  const matches = (element, selector) => Element.prototype.matches.call(element, selector);

  /** @param {Node} node @returns {Node | null} */
  const parentOf = (node) => (node instanceof ShadowRoot ? node.host : /** @type {Element} */ (node).assignedSlot ?? parentNode.call(node));

  /** @param {Node | null} node @returns {Generator<Element>} */
  function* lineage(node) {
    for (; node; node = parentOf(node)) if (node instanceof Element) yield node;
  }

  /** @param {Node} node @returns {Element} The nearest that has a box. */
  const elementOf = (node) => [...lineage(node)].find((each) => getComputedStyle(each).display !== 'contents') ?? document.documentElement;

  /** @param {Node} node */
  const rootOf = (node) => /** @type {Document | ShadowRoot} */ (node.getRootNode());

  let frames = 0;
  let frameAsked = false;
  /** @returns {number} How many frames were drawn while the driver kept asking. */
  function countFrames() {
    if (!frameAsked) {
      frameAsked = true;
      requestAnimationFrame(() => {
        frameAsked = false;
        frames++;
      });
    }
    return frames;
  }

  /** @type {Map<Node, {first: number, last: number}>} The present run of changes to each node. */
  const streaks = new Map();
  const streakGap = 400;
  const observer = new MutationObserver((records) => {
    const now = Date.now();
    if (streaks.size > 5000) streaks.clear();
    for (const { target } of records) {
      const streak = streaks.get(target);
      streaks.set(target, { first: streak && now - streak.last < streakGap ? streak.first : now, last: now });
    }
  });
  let watchTimer = 0;
  /** Watches the document until the driver has left it alone for a minute. */
  function watch() {
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    clearTimeout(watchTimer);
    watchTimer = setTimeout(() => {
      observer.disconnect();
      streaks.clear();
    }, 60_000);
  }

  /** @param {Node} node @returns {boolean} Whether it says that its work is not done. */
  function looksBusy(node) {
    if (!node.isConnected) return false;
    if (node instanceof Element && (!Element.prototype.checkVisibility.call(node) || node.childElementCount > 3)) return false;
    const marks = '[aria-busy=true], [role=progressbar], progress, [class*=spin], [class*=loading], [class*=loader]';
    if (node instanceof Element && (matches(node, marks) || [...node.children].some((each) => matches(each, marks)))) return true;
    return /^.{0,60}(…|\.\.\.)\s*$|^\s*(loading|please wait)\b/i.test(node.textContent ?? '');
  }

  /** @param {Animation} animation @returns {number} Infinity if it is not worth waiting for: endless, stopped, or a mere change of colour. */
  function timeLeft(animation) {
    const cosmetic = animation instanceof CSSTransition && /color|shadow|outline|background|border|fill|stroke|filter/.test(animation.transitionProperty);
    if (cosmetic || animation.playState !== 'running' || animation.timeline !== document.timeline) return Infinity;
    return Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime);
  }

  /** @param {Node} node */
  const animated = (node) => [...lineage(node)].some((each) => Element.prototype.getAnimations.call(each).some((animation) => timeLeft(animation) < 5000));

  /** @param {Node} node @returns {DOMRect[]} */
  function boxesOf(node) {
    const sized = (/** @type {DOMRectList} */ boxes) => [...boxes].filter((box) => box.width > 0 && box.height > 0);
    const own = node instanceof Element ? sized(node.getClientRects()) : [];
    if (own.length) return own;
    const range = document.createRange();
    range.selectNodeContents(node);
    return sized(range.getClientRects());
  }

  /** @returns {DOMRect} The part of the window that is shown, which is less than all on a phone or after a pinch. */
  function inView() {
    const view = window === window.top ? visualViewport : null;
    return view ? new DOMRect(view.offsetLeft, view.offsetTop, view.width, view.height) : new DOMRect(0, 0, innerWidth, innerHeight);
  }

  /** @param {Point} point @returns {Point} The same from the corner of what is shown, as input is. */
  const fromView = ({ x, y }) => ({ x: x - inView().left, y: y - inView().top });

  /** @param {DOMRect} box @returns {Point[]} Places in the part that is in the window, the middle first. */
  function pointsIn(box) {
    const view = inView();
    const left = Math.max(box.left, view.left);
    const top = Math.max(box.top, view.top);
    const width = Math.min(box.right, view.right) - left;
    const height = Math.min(box.bottom, view.bottom) - top;
    if (width <= 0 || height <= 0) return [];
    return [0.5, 0.15, 0.85].flatMap((down) => [0.5, 0.15, 0.85].map((across) => ({ x: left + width * across, y: top + height * down })));
  }

  /** @param {Element} target @param {Element} hit @param {Point} point Slotted text is hit as the host, and a closed tree's slots cannot be told from outside. */
  function slottedIn(target, hit, { x, y }) {
    const slots = /** @type {HTMLSlotElement[]} */ ([...Element.prototype.querySelectorAll.call(target, 'slot')]);
    const slotted = slots.flatMap((slot) => slot.assignedNodes({ flatten: true }));
    return slotted.some((each) => each.contains(hit) || (each.parentNode === hit && rootOf(target).elementsFromPoint(x, y).includes(target)));
  }

  const controls = 'a[href], button, input, select, textarea, summary, [role=button], [role=checkbox], [role=link]';
  /** @type {Element | undefined} What was last found in the way. */
  let cover;

  /**
   * @param {Node} node
   * @param {Point} point
   * @param {boolean} field Whether it may lie under its own placeholder.
   * @param {boolean} lenient Whether a control in it may take the click, as one must that fills it.
   * @returns {boolean} Whether a click there goes to the node, and not to something over it or to another control in it.
   */
  function reaches(node, { x, y }, field, lenient) {
    const target = elementOf(node);
    const hit = rootOf(target).elementFromPoint(x, y);
    if (!hit) return false;
    const path = [...lineage(hit)];
    const inside = path.indexOf(target);
    if (inside >= 0) return lenient || !path.slice(0, inside).some((each) => matches(each, controls));
    if (path.some((each) => each instanceof HTMLLabelElement && each.control === target)) return true;
    if (slottedIn(target, hit, { x, y })) return true;
    const above = [...lineage(target)];
    if (above.includes(hit)) {
      // Either it lets clicks through to what holds it, or that has scrolled it out of sight.
      if (getComputedStyle(target).pointerEvents === 'none' && !matches(target, controls)) return true;
      // Text that is slotted into a shadow tree is hit as its host.
      if (node instanceof Text && hit === parentNode.call(node)) return true;
    } else if ((field || matches(target, '[type=checkbox], [type=radio]')) && above.slice(1, 4).some((each) => path.includes(each))) {
      const own = target.getBoundingClientRect();
      const other = hit.getBoundingClientRect();
      if (other.height <= own.height * 2.5 && !matches(hit, controls) && (field || matches(above[1], 'label'))) return true;
    }
    cover ??= hit;
    return false;
  }

  /** @param {Document | ShadowRoot} root @returns {Element | null} */
  function activeIn(root) {
    const active = root.activeElement;
    return active?.shadowRoot?.activeElement ? activeIn(active.shadowRoot) : active;
  }

  /** @param {Element | null} element @returns {element is Field} */
  const isField = (element) => element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;

  /** @param {Element | null} element */
  const takesText = (element) =>
    isField(element) ? !element.matches('[type=checkbox], [type=radio], [type=button], [type=submit], [type=file]') : element instanceof HTMLElement && element.isContentEditable;

  /** @param {Element} element */
  function announce(element) {
    element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
    element.dispatchEvent(new Event('change', { bubbles: true }));
  }

  /** @param {Element} element @param {boolean} sideways */
  function scrolls(element, sideways) {
    const style = getComputedStyle(element);
    const room = sideways ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
    return room > 1 && (element === document.scrollingElement || /auto|scroll/.test(sideways ? style.overflowX : style.overflowY));
  }

  /** @type {Element | null} The field that is being typed into. */
  let typing = null;
  /** @type {Element | null} What had the focus when a field was aimed at, so that grab can tell whether the click moved it. */
  let focusBefore = null;
  let changed = false;
  /** @type {Element | undefined} */
  let scroller;
  /** @type {Event | undefined} */
  let dragOver;

  return {
    /**
     * Says what the page is still doing that began since then.
     * @param {number} since
     * @param {number} start When the wait began.
     */
    pulse(since, start) {
      watch();
      const now = Date.now();
      let changedAt = 0;
      let working = false;
      for (const [node, streak] of streaks) {
        if (streak.first >= since) {
          changedAt = Math.max(changedAt, streak.last);
          working ||= looksBusy(node);
        } else if (now - streak.last > streakGap) {
          streaks.delete(node);
        }
      }
      // Once the page has answered, a later timer mostly takes the answer away again, as that of "Copied!" does.
      const until = start + (working ? 2100 : changedAt ? 700 : 1100);
      const timers = !dispatchEvent(new CustomEvent('oa-timers', { cancelable: true, detail: `${since} ${until}` }));
      const animating = document.getAnimations().some((each) => now - Number(each.currentTime) >= since - 20 && now + timeLeft(each) <= until);
      return { waiting: timers || animating, changedAt, frames: countFrames() };
    },

    /**
     * Takes the pulse at each frame, until two have brought nothing new or the driver should look at its limits.
     * @param {number} since
     * @param {number} start
     * @param {boolean} brief Whether one frame will do, if the page has not asked for another.
     */
    async rest(since, start, brief) {
      const asked = Date.now();
      let last = this.pulse(since, start);
      let { waiting } = last;
      let calm = 0;
      while (calm < 2 && (calm > 0 || Date.now() - asked < 100)) {
        await new Promise(requestAnimationFrame);
        // What the page does once it has drawn comes first.
        if (brief) await new Promise((done) => setTimeout(done));
        const now = this.pulse(since, start);
        calm = last.waiting || now.waiting || now.changedAt > last.changedAt ? 0 : calm + 1;
        if (brief && calm === 1 && dispatchEvent(new CustomEvent('oa-frames', { cancelable: true, detail: `${since}` }))) calm = 2;
        waiting ||= now.waiting;
        last = now;
      }
      return { ...last, waiting, calm: calm === 2 };
    },

    /**
     * Finds where the node can be clicked.
     * @param {Node} node
     * @param {ScrollLogicalPosition | ''} scroll Where to bring it first.
     * @param {boolean} field
     * @returns {Aim}
     */
    aim(node, scroll, field) {
      watch();
      if (field) focusBefore = activeIn(document);
      if (!node.isConnected) return { x: 0, y: 0, problem: 'gone' };
      if (scroll) elementOf(node).scrollIntoView({ block: scroll, inline: scroll === 'center' ? 'center' : 'nearest', behavior: 'instant' });
      if (scroll && node instanceof Text && !boxesOf(node).flatMap(pointsIn).length) {
        scrollBy({ top: (boxesOf(node)[0]?.top ?? 0) - innerHeight / 2, behavior: 'instant' });
      }
      const boxes = boxesOf(node);
      const points = boxes.slice(0, 20).flatMap(pointsIn);
      if (!points.length) return { x: 0, y: 0, problem: boxes.length ? 'outside' : 'hidden' };
      cover = undefined;
      const still = !scroll && [...streaks.values()].every((streak) => Date.now() - streak.last > 20);
      for (const lenient of [false, true]) {
        const point = points.find((each) => reaches(node, each, field, lenient));
        if (point) return { ...fromView(point), frames: countFrames(), animated: animated(node), still };
      }
      return { ...points[0], problem: 'covered' };
    },

    /**
     * Takes a point of a frame to this document, which holds the frame.
     * @param {HTMLElement} frame
     * @param {number} x
     * @param {number} y
     * @returns {Aim}
     */
    through(frame, x, y) {
      const box = frame.getBoundingClientRect();
      const style = getComputedStyle(frame);
      const point = {
        x: box.left + ((frame.clientLeft + parseFloat(style.paddingLeft) + x) * box.width) / frame.offsetWidth,
        y: box.top + ((frame.clientTop + parseFloat(style.paddingTop) + y) * box.height) / frame.offsetHeight,
      };
      if (!Number.isFinite(point.x + point.y) || !pointsIn(new DOMRect(point.x, point.y, 1, 1)).length) return { x: 0, y: 0, problem: 'outside' };
      cover = undefined;
      return reaches(frame, point, false, true) ? fromView(point) : { ...point, problem: 'covered' };
    },

    cover: () => [...lineage(cover ?? null)].slice(0, 3),

    hovered: () => document.documentElement.matches(':hover'),

    /** @param {Node} node @returns {boolean} Whether it, or something round it, took the focus. */
    focus: (node) =>
      [...lineage(node)].some((each) => {
        if (each instanceof HTMLElement || each instanceof SVGElement) each.focus();
        return rootOf(each).activeElement === each && each !== document.body;
      }),

    watchDrag() {
      dragOver = undefined;
      addEventListener('dragover', (event) => (dragOver = event), { once: true, capture: true });
    },

    dropWelcome: () => dragOver?.defaultPrevented ?? false,

    /** Has Chrome lay out what it puts off while far from view. An animation does that without touching the document. @param {Element} element */
    unfold(element) {
      element.animate({ contentVisibility: ['visible', 'visible'] }, { fill: 'forwards' });
    },

    hasFocus: () => document.hasFocus(),

    /**
     * Gets the field that has just been clicked ready for keys. The page may have passed the focus to another.
     * @param {HTMLElement} element
     * @param {boolean} append
     * @returns {{ready: boolean, filled: boolean, lines: boolean, secret: boolean, room: number}}
     */
    grab(element, append) {
      const active = () => activeIn(rootOf(element)) ?? activeIn(document);
      if (takesText(element) && (!takesText(active()) || active() === focusBefore)) element.focus();
      typing = active();
      if (!typing || !takesText(typing) || (typing === focusBefore && ![...lineage(typing)].includes(element) && !typing.contains(element))) {
        return { ready: false, filled: false, lines: false, secret: false, room: 0 };
      }
      if (isField(typing)) typing.select();
      else getSelection()?.selectAllChildren(typing);
      if (append) getSelection()?.modify('move', 'forward', 'documentboundary');
      const filled = isField(typing) ? typing.value !== '' || typing.validity.badInput : typing.textContent !== '';
      // A narrow box may be one of several that take a letter each, or the hidden one of a terminal.
      const room = typing.clientWidth < 100 ? 0 : isField(typing) && typing.maxLength >= 0 ? typing.maxLength : 2 ** 30;
      return { ready: true, filled, lines: !(typing instanceof HTMLInputElement), secret: typing.matches('[type=password]'), room };
    },

    /** @returns {{value: string, focused: boolean}} */
    typed() {
      if (!typing) return { value: '', focused: false };
      return { value: isField(typing) ? typing.value : /** @type {HTMLElement} */ (typing).innerText, focused: rootOf(typing).activeElement === typing };
    },

    /** @param {HTMLElement} editor */
    drawnText: (editor) => editor.innerText,

    /**
     * Sets an input that is not typed into letter by letter. In this world the setter is the browser's own, so a framework sees a change.
     * @param {HTMLInputElement} input
     * @param {string} value
     * @returns {string} What it would hold, which it does only if that is not empty or the value is.
     */
    setValue(input, value) {
      const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
      trial.value = value;
      if (value !== '' && trial.value === '') return '';
      input.focus();
      input.value = value;
      announce(input);
      return trial.value;
    },

    /** @param {Element} element */
    valueNow: (element) => parseFloat(element.getAttribute('aria-valuenow') ?? '') || 0,

    /**
     * Puts a drop-down beside an option without telling the page, so that one real arrow key chooses it.
     * @param {HTMLSelectElement} select
     * @param {HTMLOptionElement} option
     * @returns {string} The key, or '' if none will do.
     */
    approach(select, option) {
      changed = false;
      select.focus();
      if (select.multiple || select.size > 1 || select.length < 2 || rootOf(select).activeElement !== select) return '';
      addEventListener('keydown', () => (select.selectedIndex = option.index ? option.index - 1 : 1), { once: true, capture: true });
      for (const target of [window, select]) target.addEventListener('input', () => (changed = true), { once: true, capture: true });
      return option.index ? 'ArrowDown' : 'ArrowUp';
    },

    /** @param {HTMLSelectElement} select @param {boolean} keyed Whether approach was tried. @param {HTMLOptionElement[]} options */
    choose(select, keyed, ...options) {
      if (keyed && changed) return;
      for (const option of select.options) option.selected = options.includes(option);
      announce(select);
    },

    /** @param {Node} node @returns {string} The browser's complaint about the first field of the node's form that it would not send. */
    complaint(node) {
      const control = /** @type {HTMLInputElement} */ (node);
      const active = activeIn(rootOf(node));
      const checked = control.form && !control.form.hasAttribute('novalidate') && !control.formNoValidate;
      return checked && isField(active) && active.form === control.form && active.matches(':user-invalid') ? active.validationMessage : '';
    },

    /**
     * Scrolls the nearest box round the node that can be.
     * @param {Node} node
     * @param {boolean} sideways
     * @param {number} screens
     * @param {number} pixels
     * @returns {{found: boolean, moved: boolean}}
     */
    scroll(node, sideways, screens, pixels) {
      scroller = [...lineage(node), document.scrollingElement ?? document.documentElement].find((each) => scrolls(each, sideways));
      if (!scroller) return { found: false, moved: false };
      const before = scroller.scrollLeft + scroller.scrollTop;
      const distance = pixels + screens * (sideways ? scroller.clientWidth : scroller.clientHeight);
      if (scroller !== document.scrollingElement) scroller.scrollIntoView({ block: 'nearest', behavior: 'instant' });
      scroller.scrollBy({ [sideways ? 'left' : 'top']: distance, behavior: 'instant' });
      return { found: true, moved: before !== scroller.scrollLeft + scroller.scrollTop };
    },

    /** @param {boolean} sideways @returns {number} How far what was last scrolled has come, in percent. */
    position(sideways) {
      if (!scroller) return 0;
      const at = Math.abs(sideways ? scroller.scrollLeft : scroller.scrollTop);
      const room = sideways ? scroller.scrollWidth - scroller.clientWidth : scroller.scrollHeight - scroller.clientHeight;
      return room - at <= 1 ? 100 : Math.min(Math.ceil((100 * at) / room), 99);
    },

    /**
     * @param {string} selector
     * @param {boolean} xpath
     * @param {Node[]} hidden A node from each closed shadow tree.
     * @returns {Node[] | false} False if it is not valid.
     */
    query(selector, xpath, ...hidden) {
      const roots = new Set([document, ...hidden.map(rootOf)]);
      /** @type {Set<Node>} */
      const found = new Set();
      try {
        for (const root of roots) {
          for (const each of root.querySelectorAll('*')) if (each.shadowRoot) roots.add(each.shadowRoot);
          const start = root === document ? document : root.firstElementChild;
          if (!xpath) {
            for (const each of root.querySelectorAll(selector)) found.add(each);
          } else if (start) {
            const result = document.evaluate(selector, start, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
            for (let i = 0; i < result.snapshotLength; i++) found.add(/** @type {Node} */ (result.snapshotItem(i)));
          }
        }
      } catch {
        return false;
      }
      return [...found].slice(0, 2000);
    },
  };
})();
