// Helpers for every panel. Text from the server only ever enters the page as text nodes and attribute values.
"use strict";

const $ = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const icon = (name) => svg("svg", { class: "icon" }, svg("use", { href: "#i-" + name }));
const statusIcon = (status) => fill(icon(status), { "data-status": status, role: "img", "aria-label": status }, []);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

const rendered = new WeakMap();

/** Rebuilds an element's children only if what they show has changed, so that clicks and selections survive a poll. */
function render(element, shown, build) {
  const key = JSON.stringify(shown);
  if (rendered.get(element) === key) return;
  rendered.set(element, key);
  element.replaceChildren(...build().filter(Boolean));
}

const setText = (element, text) => render(element, text, () => [text]);

/** Returns a link. It acts as it is pressed, since a live page may have replaced it by the time that it is released. */
const link = (text, act, attributes = {}) => html("a", {
  href: "", ...attributes,
  pointerdown: (event) => event.button === 0 && act(),
  click: (event) => {
    event.preventDefault();
    if (event.detail === 0) act();
  },
}, text);

/** Returns the parts of a text, in which each "file:line" of the prose's files is a link that calls `open`. */
function linked(text, { files = [], source = 0 }, open) {
  if (!files.length) return [text];
  const names = files.toSorted((a, b) => b.length - a.length).map((name) => name.replace(/[^\w]/g, "\\$&"));
  const parts = text.split(new RegExp(`(${names.join("|")}):(\\d+)`));
  return parts.map((part, i) => [part, link(`${part}:${parts[i + 1]}`, () => open({ file: part, line: Number(parts[i + 1]), source })), null][i % 3]);
}

/** Returns, for each of the labels, where the word begins in which it first differs from the one most like it. */
function differences(labels) {
  const sorted = [...new Set(labels)].sort();
  const shared = (a, b = "") => Math.max(0, a.split("").findIndex((c, i) => c !== b[i]));
  return new Map(sorted.map((label, i) => {
    const same = label.slice(0, Math.max(shared(label, sorted[i - 1]), shared(label, sorted[i + 1])));
    return [label, same.replace(/(\p{N}{1,12}|\p{L}{1,4})?[\uD800-\uDBFF]?$/u, "").length];
  }));
}

/** Returns a label that, if it is too long, loses what comes before the index `keep` first. */
const cutLabel = (label, keep) => html("b", { class: "label" },
  keep > 10 && html("span", { class: "head" }, label.slice(0, keep)), html("span", {}, label.slice(keep > 10 ? keep : 0)));

/** Calls the server. An answer that is no success throws an error that has `refused` set. */
async function api(name, query, body) {
  const given = Object.entries({ api: name, ...query }).filter(([, value]) => value != null);
  const response = await fetch("?" + new URLSearchParams(given), body && { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw Object.assign(new Error((await response.text()).trim()), { refused: response.status < 500 });
  return response.json();
}

/** Returns a function that runs `load`, never twice at once, and once more if it was asked for meanwhile. */
function oneAtATime(load) {
  let busy = false;
  let again = false;
  return async function run() {
    again = busy;
    if (busy) return;
    busy = true;
    try {
      await load();
    } finally {
      busy = false;
      if (again) run();
    }
  };
}

/** Calls `move` with each pointer event of a drag that starts on the element, and with the event before it. */
function onDrag(element, move) {
  element.addEventListener("pointerdown", (start) => {
    if (start.button !== 0 || start.target.closest("button, .node")) return;
    let last = start;
    element.setPointerCapture(start.pointerId);
    element.onpointermove = (event) => {
      move(event, last);
      last = event;
    };
    element.onlostpointercapture = () => (element.onpointermove = null);
    move(start, start);
  });
}
