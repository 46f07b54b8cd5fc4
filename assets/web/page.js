// @ts-check
// Fills the frame with the parts that oa draws, and sends what the owner does. All HTML comes escaped from the server.

/**
 * @typedef {object} Update
 * @property {Record<string, string>} [parts] New content, by the id of its element.
 * @property {string} [title]
 * @property {string} [project] Where a message would go.
 * @property {{from: number, items: string[]}} [log] Replaces the conversation's items from one on.
 * @property {string} [trouble] Why the page is out of date.
 */
/** @typedef {{session?: string, working?: boolean, text?: string, draft?: string, then?: string}} Reply */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const message = /** @type {HTMLTextAreaElement} */ (byId("message"));
/** @type {{createHTML(html: string): string} | undefined} */
const policy = Reflect.get(window, "trustedTypes")?.createPolicy("parts", { createHTML: (/** @type {string} */ html) => html });

// Storage belongs to this port alone, which a cookie would not.
const storage = {
  /** @param {"localStorage" | "sessionStorage"} kind @param {string} name */
  get(kind, name) {
    try { return window[kind].getItem(name) ?? ""; } catch { return ""; }
  },
  /** @param {"localStorage" | "sessionStorage"} kind @param {string} name @param {string} value */
  set(kind, name, value) {
    try { window[kind].setItem(name, value); } catch { /* The page then works until it is loaded again. */ }
  },
};
let token = storage.get("localStorage", "token");
let project = "";
let watching = new AbortController();
/** What the page was last drawn for. */
let drawn = "";

class Refusal extends Error {}

/** @param {string} path @param {object} body @param {AbortSignal} [signal] */
async function post(path, body, signal) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body), headers: { Authorization: `Bearer ${token}` }, signal });
  if (!response.ok) {
    const text = (await response.text()).trim();
    throw new Refusal(/^(oa|\/)/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1));
  }
  return response;
}

/** @param {unknown} error */
const explain = (error) => error instanceof Refusal ? error.message : "“oa web” is no longer running. Run it again to see how things stand.";

/** @param {string} text For screen readers. */
function announce(text) {
  byId("spoken").textContent = text;
}

/** @param {string} text */
function showTrouble(text) {
  if (text !== byId("trouble-text").textContent) announce(text || "Connected.");
  byId("trouble-text").textContent = text;
  byId("trouble").hidden = !text;
}

let fading = 0;

/** @param {string} text @param {boolean} [failed] */
function showReply(text, failed = false) {
  clearTimeout(fading);
  byId("reply-text").textContent = text;
  byId("reply").hidden = !text;
  byId("reply").classList.toggle("failed", failed);
  if (text) announce(text);
}

/** @param {string} html */
function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = policy ? policy.createHTML(html) : html;
  return template.content;
}

/** @param {Node} node */
const idOf = (node) => node instanceof Element ? node.id : "";

/**
 * Makes an element's children like another's. What stays keeps its focus, its selection, its typed text and its folds.
 * @param {Element} old @param {ParentNode} fresh
 */
function patchChildren(old, fresh) {
  const wanted = new Set([...fresh.children].map(idOf));
  for (const child of [...old.children]) if (child.id && !wanted.has(child.id)) child.remove();
  let at = old.firstChild;
  for (const node of [...fresh.childNodes]) {
    const id = idOf(node);
    const twin = id ? [...old.children].find((child) => child.id === id) : at && !idOf(at) && at.nodeName === node.nodeName ? at : null;
    // Moving an element would take the focus from it, so what has no id makes way.
    while (twin && at && at !== twin && !idOf(at)) {
      const gone = at;
      at = at.nextSibling;
      gone.remove();
    }
    if (twin && twin === at) at = at.nextSibling;
    else old.insertBefore(twin ?? node, at);
    if (twin) patch(twin, node);
  }
  while (at) {
    const gone = at;
    at = at.nextSibling;
    gone.remove();
  }
}

/** @param {Node} old @param {Node} fresh */
function patch(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || name === "aria-busy" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
}

function route() {
  const values = new URLSearchParams(location.hash.slice(1));
  const conversation = values.get("conversation") ?? "";
  return { project: values.get("project") ?? "", conversation, session: conversation === "new" ? "" : conversation };
}

/** @param {string} project @param {string} conversation */
const link = (project, conversation) => "#" + new URLSearchParams(Object.entries({ project, conversation }).filter(([, value]) => value));

/** @param {{from: number, items: string[]}} tail */
function drawLog({ from, items }) {
  const log = byId("log");
  items.forEach((html, i) => {
    const item = parse(html).firstElementChild, old = log.children[from + i];
    if (item) old ? patch(old, item) : log.append(item);
  });
  while (log.children.length > from + items.length) log.lastElementChild?.remove();
}

/** @param {Update} update */
function draw(update) {
  showTrouble(update.trouble ?? "");
  if (update.trouble) return;
  const { conversation } = route(), arrived = drawn !== "#" + location.hash, first = !drawn;
  const atEnd = innerHeight + scrollY >= document.body.scrollHeight - 80;
  const before = { summary: byId("summary")?.textContent, status: byId("standing")?.dataset.status, focus: document.activeElement };
  const cards = cardIds();
  // Each view has its own copy of an approval, and an id must be one element's.
  for (const [id, html] of Object.entries(update.parts ?? {})) {
    patchChildren(byId(id), parse(id === (conversation ? "decide" : "asking") ? "" : html));
  }
  if (update.log) drawLog(update.log);
  document.title = update.title ?? document.title;
  project = update.project ?? project;
  drawn = "#" + location.hash;
  if (arrived) return arrive(first);

  if (cardIds() !== cards) holdClicks();
  if (byId("summary").textContent !== before.summary) announce(byId("summary").textContent ?? "");
  if (before.status === "running" && byId("standing")?.dataset.status !== "running") announce(byId("log").lastElementChild?.textContent ?? "");
  if (!before.focus?.isConnected) (conversation ? message : byId("decide-name") ? byId("decide") : byId("greeting")).focus({ preventScroll: true });
  if (conversation && atEnd) scrollTo(0, document.body.scrollHeight);
}

const cardIds = () => [...document.querySelectorAll("#decide article, #asking article")].map(idOf).join();

/** A card may come to lie under a pointer that was about to press something else. */
function holdClicks() {
  byId("main").classList.add("moved");
  setTimeout(() => byId("main").classList.remove("moved"), 600);
}

/** @param {boolean} first Whether the page has only just been loaded. */
function arrive(first) {
  const at = route();
  byId("main").hidden = false;
  byId("overview").hidden = !!at.conversation;
  byId("conversation").hidden = !at.conversation;
  /** @type {HTMLSelectElement} */ (byId("project")).value = at.project;
  message.value = storage.get("sessionStorage", "draft " + at.conversation);
  scrollTo(0, at.conversation ? document.body.scrollHeight : 0);
  if (document.activeElement?.id === "project") return;
  // On a phone, a focused field would raise the keyboard over what there is to read.
  if (at.conversation && (!at.session || matchMedia("(hover: hover)").matches || document.activeElement === message)) message.focus();
  else if (!first) byId(at.conversation ? "about" : "greeting").focus({ preventScroll: true });
}

/** Draws updates as they come, until the address changes or the server goes. @param {number} [tries] */
async function watch(tries = 0) {
  watching.abort();
  const { signal } = (watching = new AbortController());
  const at = route(), watchedAt = performance.now();
  byId("home").setAttribute("href", link(at.project, ""));
  byId("begin").setAttribute("href", link(at.project, "new"));
  try {
    const { body } = await post("/watch", at, signal);
    const reader = /** @type {ReadableStream} */ (body).pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ""; ;) {
      const { value, done } = await reader.read();
      if (done || signal.aborted) throw new Error("the stream has ended");
      const lines = (rest + value).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) draw(JSON.parse(line));
    }
  } catch (error) {
    if (signal.aborted) return;
    showTrouble(explain(error));
    // A browser drops its connections when the machine sleeps or its network changes.
    const failures = performance.now() - watchedAt > 10_000 ? 0 : tries;
    if (!(error instanceof Refusal) && failures < 3) setTimeout(() => signal.aborted || watch(failures + 1), 1000 * 2 ** failures);
  }
}

/** Takes the key out of the address, and exchanges it for the token. */
async function start() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key !== null) {
    history.replaceState(null, "", "/");
    try {
      ({ token } = await (await post("/enter", { key })).json());
      storage.set("localStorage", "token", token);
    } catch (error) {
      if (!token) return showTrouble(explain(error));
    }
  }
  watch();
}

/** @param {string} text @param {string} project @param {string} session @returns {Promise<Reply>} */
async function say(text, project, session) {
  /** @type {Reply} */
  const reply = await (await post("/say", { text, project, session })).json();
  showReply(reply.then === "exit" ? "Close this tab to leave. oa's work goes on." : reply.text ?? "");
  return reply;
}

async function sendMessage() {
  const text = message.value, at = route();
  if (!text.trim()) return;
  const reply = await say(text, project, at.session);
  // What was typed meanwhile stays.
  const rest = reply.draft ?? (message.value.startsWith(text) ? message.value.slice(text.length) : message.value);
  storage.set("sessionStorage", "draft " + at.conversation, "");
  if (route().conversation !== at.conversation) return;
  const next = reply.working || reply.then === "show" ? reply.session || "new" : at.conversation;
  storage.set("sessionStorage", "draft " + next, (message.value = rest));
  if (next !== at.conversation) location.hash = link(at.project, next);
  else if (reply.then === "show") watch();
  scrollTo(0, document.body.scrollHeight);
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target), { say: command, approval, project = "", session = "" } = form.dataset;
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    if (approval) {
      await post("/answer", { session, id: approval, answer: /** @type {HTMLButtonElement} */ (event.submitter).value });
    } else if (command) {
      const { text = "" } = await say(`${command} ${new FormData(form).get("words") ?? ""}`, project, session);
      // The page soon shows what a short reply says.
      if (!text.includes("\n")) fading = setTimeout(() => showReply(""), 12_000);
    } else {
      await sendMessage();
    }
  } catch (error) {
    showReply(explain(error), true);
  } finally {
    form.ariaBusy = null;
  }
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement) location.hash = link(target.value, route().conversation === "new" ? "new" : "");
});
document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement && target.dataset.jump)) return;
  byId(target.dataset.jump).scrollIntoView();
  byId(target.dataset.jump).focus();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") showReply("");
  if (event.target === message && event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    message.form?.requestSubmit();
  }
});
message.addEventListener("input", () => storage.set("sessionStorage", "draft " + route().conversation, message.value));
byId("dismiss").addEventListener("click", () => showReply(""));
byId("retry").addEventListener("click", () => watch());
addEventListener("hashchange", () => {
  showReply("");
  start();
});
addEventListener("storage", ({ key, newValue }) => {
  if (key !== "token") return;
  token = newValue ?? "";
  watch();
});

// A tab that is out of sight lets go, so that oa can rest and a browser's six connections last.
let parting = 0;
document.addEventListener("visibilitychange", () => {
  clearTimeout(parting);
  if (!document.hidden) {
    if (watching.signal.aborted) watch();
    return;
  }
  parting = setTimeout(() => watching.abort(), 60_000);
});

start();
