/**
 * Writes a script's value as JSON, with what JSON cannot hold: elements, maps, errors and circles.
 * It uses only what Chrome knows to have no side effects.
 * @this {unknown}
 * @returns {string}
 */
function show() {
  /** @param {any} value @param {unknown[]} path @returns {string} */
  const write = (value, path) => {
    if (typeof value === 'string') return JSON.stringify(value);
    if (typeof value === 'function') return '"function"';
    if (value === null || typeof value !== 'object') return String(value);
    if (path.includes(value)) return '"(circular)"';
    if (path.length > 12) return '"…"';
    if (value === globalThis && path.length) return '"window"';
    if (value instanceof Element) {
      const html = value.outerHTML;
      return JSON.stringify(html.length > 300 ? `${html.slice(0, 300)}…` : html);
    }
    if (value instanceof Node) return JSON.stringify(value.nodeValue ?? value.nodeName);
    if (value instanceof Error || value instanceof RegExp) return JSON.stringify(String(value));
    const inner = [...path, value];
    if (typeof value.toJSON === 'function') return write(value.toJSON(), inner);
    const members = [];
    if (Symbol.iterator in value) {
      const items = typeof value.length === 'number' ? value : Array.from(value);
      for (let i = 0; i < items.length; i++) members.push(write(items[i], inner));
      return `[${members.join(',')}]`;
    }
    // Chrome counts a lookup inside for-in as a side effect.
    const keys = [];
    for (const key in value) keys.push(key);
    for (const key of keys) {
      if (typeof value[key] !== 'function') members.push(`${JSON.stringify(key)}:${write(value[key], inner)}`);
    }
    return `{${members.join(',')}}`;
  };
  return write(this, []);
}
