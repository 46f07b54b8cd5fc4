// Resolves to the page as HTML once it has stopped changing, or after `patience` milliseconds.
// What shadow trees show is written in place, since a reader of HTML would see none of it.
/**
 * @param {number} quiet
 * @param {number} patience
 * @returns {Promise<{html: string, url: string}>}
 */
async (quiet, patience) => {
  await new Promise((done) => {
    let timer = setTimeout(done, quiet);
    setTimeout(done, patience);
    new MutationObserver(() => {
      clearTimeout(timer);
      timer = setTimeout(done, quiet);
    }).observe(document, { childList: true, characterData: true, subtree: true });
  });

  // A copy in a document with no window loads nothing and runs no constructor.
  const inert = document.implementation.createHTMLDocument("");
  /**
   * @param {Node} node
   * @returns {Node[]}
   */
  const shown = (node) => {
    if (node instanceof HTMLSlotElement && node.getRootNode() instanceof ShadowRoot) return node.assignedNodes({ flatten: true }).flatMap(shown);
    const copy = inert.importNode(node, false);
    const source = (node instanceof Element && node.shadowRoot) || node;
    for (const child of source.childNodes) for (const part of shown(child)) copy.appendChild(part);
    return [copy];
  };
  const root = document.documentElement && /** @type {Element} */ (shown(document.documentElement)[0]);
  return { html: "<!doctype html>" + (root?.outerHTML ?? ""), url: location.href };
}
