// The view as a link: what follows the # in the page's address.
"use strict";

class Link {
  /** Returns the view in the address. A part that it leaves out is null. */
  static read() {
    const parts = new URLSearchParams(location.hash.slice(1).replace(/^\d+$/, "agent=$&"));
    const number = (name) => (/^\d+$/.test(parts.get(name)) ? Number(parts.get(name)) : null);
    const [, file, line] = parts.get("line")?.match(/^(.+):(\d+)$/) ?? [];
    return {
      scenario: parts.get("scenario"), tree: parts.get("tree"), agent: number("agent"), tick: number("tick"), nth: number("nth"),
      node: parts.get("node"), place: file ? { file, line: Number(line) } : null, at: null, from: null,
    };
  }

  /** Makes the next view that is written a step of its own for Back. */
  advance() {
    this.flush();
    this.pushing = true;
  }

  /** Takes the address as it is, and forgets a view that waits to be written. */
  accept() {
    this.waiting = this.pushing = null;
    this.known = location.hash;
  }

  /** Browsers limit how often the address may change, so a drag writes it only now and then. */
  write({ scenario, tree, agent, tick, nth, node, place }) {
    const parts = { scenario, tree: agent == null ? tree : null, agent, tick, nth: nth || null, node, line: place && `${place.file}:${place.line}` };
    this.waiting = "#" + new URLSearchParams(Object.entries(parts).filter(([, value]) => value != null));
    if (this.pushing || !this.timer) this.flush();
  }

  flush() {
    if (location.hash !== this.known) return; // the user has gone elsewhere, and the page is about to hear of it
    if (this.waiting && this.waiting !== (location.hash || "#")) {
      history[this.pushing ? "pushState" : "replaceState"](null, "", this.waiting);
      this.timer ??= setTimeout(() => {
        this.timer = null;
        this.flush();
      }, 100);
    }
    if (this.waiting) this.accept();
  }
}
