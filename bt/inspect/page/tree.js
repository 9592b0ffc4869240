// The tree: it grows to the right with one row for each end, so that priority reads downwards and names stay level.
"use strict";

class TreeView {
  static size = { height: 38, row: 46, gap: 30, arrows: 56, widest: 220 };
  /** Larger trees start by following the running branch. */
  static small = 40;
  static active = ["running", "error"];
  nodes = [];
  visible = [];
  arrows = [];
  statuses = {};
  /** What the user has folded (true) or opened (false), by path. */
  folds = new Map();
  /** The camera fits the tree until the user moves it. */
  fitting = true;

  /** `choose` gets a node, and whether that only goes on with a search. */
  constructor(choose) {
    this.choose = choose;
    this.ruler = document.createElement("canvas").getContext("2d");
    this.camera = new Camera(() => (this.fitting = false), () => this.caption());
    new ResizeObserver(() => this.fitting && this.fit()).observe($("canvas"));
    $("canvas").addEventListener("keydown", (event) => this.press(event));
    $("canvas").addEventListener("focus", () => $("canvas").matches(":focus-visible") && this.activate(this.activeNode()));
    $("fit").onclick = () => this.fit(true);
    $("focus").onclick = () => {
      this.follow(!this.following);
      this.folds.clear();
      this.fitting = true;
      this.draw();
    };
    $("find").addEventListener("input", () => this.find(0));
    $("find").addEventListener("keydown", (event) => event.key === "Enter" && this.find(this.found + (event.shiftKey ? -1 : 1)));
    $("legend").append(...["running", "success", "failure", "halted", "error", "idle"].map((status) =>
      html("span", { class: "row" }, statusIcon(status), html("span", { id: "legend-" + status }, status))));
  }

  follow(on) {
    this.following = on;
    $("focus").setAttribute("aria-pressed", on);
  }

  setTree(tree) {
    if (tree.name !== this.name) {
      this.name = tree.name;
      this.fitting = true;
      this.follow(tree.nodes.length > TreeView.small);
    }
    this.nodes = tree.nodes.map((node, index) => ({ ...node, index, path: tree.paths[index], children: [], below: 0 }));
    for (const node of this.nodes) this.nodes[node.parent]?.children.push(node);
    for (const node of this.nodes.toReversed()) {
      node.title = node.name || node.leaf || node.kind;
      node.detail = [node.name && (node.leaf || node.kind), node.options].filter(Boolean).join(" · ");
      if (node.transition) [node.title, node.detail] = [`${node.transition.from?.join(", ") ?? "any"} → ${node.transition.to}`, node.transition.label ?? ""];
      if (node.parent >= 0) this.nodes[node.parent].below += node.below + 1;
    }
    this.arrows = (tree.arrows ?? []).map(({ Node, From, To }) => ({ node: this.nodes[Node], from: this.nodes[From], to: this.nodes[To] }));
    this.keep = differences(this.nodes.map((node) => node.title));
    this.layoutKey = null;
  }

  /** With `counts`, the tree shows how many agents are in each node, and not one agent's statuses. */
  show({ statuses, counts, chosen, breaks }) {
    if (counts) statuses = Object.fromEntries(Object.keys(counts).map((node) => [node, "running"]));
    if (!counts !== !this.counts) for (const node of this.nodes) node.width = node.painted = this.layoutKey = null;
    const moved = chosen !== this.chosen;
    Object.assign(this, { statuses, counts, chosen, breaks });
    this.draw();
    const node = moved && this.visible.find(({ path }) => path === chosen);
    if (node) this.activate(node);
  }

  status(node) {
    return this.statuses[node.index] ?? "idle";
  }

  isFolded(node) {
    const open = !this.following || node.parent < 0 || this.leads(node) || this.chosen?.startsWith(node.path + " > ");
    return node.children.length > 0 && (this.folds.get(node.path) ?? !open);
  }

  /** Reports whether the node is on the way to the tick's result. */
  leads(node) {
    return this.status(node) === this.statuses[0] && this.statuses[0] !== "failure";
  }

  /** If the layout changes under a camera that the user has moved, the anchor stays where it is on the screen. */
  draw(anchor) {
    const visible = [];
    const walk = (node, depth) => {
      visible.push(Object.assign(node, { depth, folded: this.isFolded(node) }));
      if (!node.folded) for (const child of node.children) walk(child, depth + 1);
    };
    if (this.nodes.length) walk(this.nodes[0], 0);
    this.visible = visible;
    const key = visible.map((node) => node.index).join();
    if (key !== this.layoutKey) {
      this.layoutKey = key;
      anchor ??= visible.find((node) => node.path === this.chosen && node.element?.isConnected) ?? visible[0];
      const { x, y } = anchor ?? {};
      this.layOut();
      if (this.fitting) this.fit();
      else if (x != null) this.camera.shift(x - anchor.x, y - anchor.y);
    }
    for (const node of visible) this.paint(node);
    for (const { node, from, element } of this.arrows) {
      const left = !(node.transition.from?.length > 1) || this.status(from) !== "idle";
      element?.classList.toggle("taken", left && this.status(node) === "success");
      element?.classList.toggle("chosen", node.path === this.chosen);
    }
    this.caption();
  }

  widthOf(node) {
    const measure = (font, text) => {
      this.ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
      return this.ruler.measureText(text).width;
    };
    return (node.width ??= Math.min(TreeView.size.widest, Math.ceil(Math.max(measure("600 12.5px", node.title), measure("10.5px", node.detail))) + 48) + (this.counts ? 36 : 0));
  }

  layOut() {
    const { height, row, gap } = TreeView.size;
    let rows = 0;
    for (const node of this.visible) {
      const parent = this.nodes[node.parent];
      this.widthOf(node);
      // Siblings' children start in one column, clear of the widest sibling that has any.
      node.reach = node.folded ? 0 : node.children.reduce((most, child) => Math.max(most, child.children.length ? this.widthOf(child) : 0), 0);
      node.x = parent ? parent.x + (this.nodes[parent.parent]?.reach ?? parent.width) + gap + TreeView.lane(parent) : 0;
      if (node.folded || !node.children.length) node.y = rows++ * row;
    }
    for (const node of this.visible.toReversed()) {
      if (!node.folded && node.children.length) node.y = (node.children[0].y + node.children.at(-1).y) / 2;
    }
    this.extent = { width: this.visible.reduce((most, node) => Math.max(most, node.x + node.width + 24), 0), height: rows * row };
    this.camera.width = this.extent.width;
    const boxes = document.createDocumentFragment();
    const edges = document.createDocumentFragment();
    for (const node of this.visible) {
      node.element ??= this.build(node);
      boxes.append(fill(node.element, { style: { left: node.x + "px", top: node.y + "px", width: node.width + "px" } }, []));
      const parent = this.nodes[node.parent];
      if (!parent) continue;
      const [from, to, bend] = [parent.y + height / 2, node.y + height / 2, node.x - gap / 2 - TreeView.lane(parent)];
      const turn = clamp((to - from) / 2, -8, 8);
      const d = `M${parent.x + parent.width} ${from}H${bend - 8}Q${bend} ${from} ${bend} ${from + turn}V${to - turn}Q${bend} ${to} ${bend + 8} ${to}H${node.x}`;
      edges.append((node.edge = svg("path", { d })));
      node.painted = null;
    }
    $("nodes").replaceChildren(boxes);
    $("edges").replaceChildren(edges);
    const shown = new Set(this.visible);
    $("arrows").replaceChildren(...this.arrows.filter(({ node }) => shown.has(node)).map((arrow) => this.curve(arrow)));
  }

  /** Returns the room that a node's children leave on their left for the arrows between states. */
  static lane = (node) => (node.kind === "machine" ? TreeView.size.arrows : 0);

  /** A transition from any state starts at its own node. */
  curve(arrow) {
    const { node, to } = arrow;
    const from = arrow.from.index === node.parent ? node : arrow.from;
    const [start, end] = from.y < to.y ? [from.y + 31, to.y + 7] : [from.y + 7, to.y + 31];
    const bulge = to.x - Math.min(TreeView.size.arrows + 14, 22 + Math.abs(end - start) / 6);
    const d = `M${from.x} ${start}C${bulge} ${start} ${bulge} ${end} ${to.x - 1} ${end}m-6-4l6 4-6 4`;
    return (arrow.element = svg("path", { d }, svg("title", {}, `${node.title} ${node.detail}`)));
  }

  build(node) {
    node.sign = html("span", { class: "row" });
    const words = html("span", { class: "grow" }, cutLabel(node.title, this.keep.get(node.title)), node.detail && html("small", { class: "clip" }, node.detail));
    const click = () => {
      if (this.camera.far) this.zoomTo(node);
      this.choose(node);
    };
    const box = html("div", { class: "box", title: [node.path, node.options].filter(Boolean).join("\n"), click }, node.sign, words);
    if (node.children.length) node.toggle = html("span", { class: "fold", title: "Fold or open " + node.title, "aria-hidden": true, click: () => this.fold(node) });
    const caption = html("span", { class: "caption", "aria-hidden": true, click }, cutLabel(node.title, this.keep.get(node.title)));
    const element = html("div", { class: "node", id: "node-" + node.index, role: "treeitem", "aria-level": node.depth + 1 }, box, node.toggle, caption);
    element.classList.toggle("transition", !!node.transition);
    element.classList.toggle("end", !node.children.length);
    element.classList.toggle("asks", ["condition", "is", "received"].includes(node.kind));
    return element;
  }

  paint(node) {
    const status = this.status(node);
    const count = this.counts && (this.counts[node.index] ?? 0).toLocaleString();
    node.element.classList.toggle("chosen", node.path === this.chosen);
    node.element.classList.toggle("active", node.path === this.active);
    node.element.classList.toggle("breaks", this.breaks.includes(node.path));
    node.element.setAttribute("aria-selected", node.path === this.chosen);
    if (node.path === this.active) $("canvas").setAttribute("aria-activedescendant", node.element.id);
    if (node.toggle) {
      node.element.setAttribute("aria-expanded", !node.folded);
      setText(node.toggle, node.folded ? "+" + node.below : "−");
    }
    if (count && !node.sign.firstElementChild?.matches(".count")) node.sign.replaceChildren(html("span", { class: "count" }));
    if (count) setText(node.sign.firstElementChild, count);
    if (node.painted === status) return;
    node.painted = node.element.dataset.status = status;
    if (!count) node.sign.replaceChildren(statusIcon(status));
    if (!node.edge) return;
    // Siblings share a trunk, on which the running edge lies on top, and those that were not reached below.
    node.edge.dataset.status = status;
    if (TreeView.active.includes(status)) $("edges").append(node.edge);
    else $("edges").prepend(node.edge);
  }

  /** From afar, names the nodes that matter most, as far as there is room: the chosen, the running, and the highest. */
  caption() {
    if (!this.camera.far) return;
    const rank = (node) => (node.path === this.chosen ? -2 : TreeView.active.includes(this.status(node)) ? -1 : node.depth);
    const taken = new Map();
    for (const node of this.visible.toSorted((a, b) => rank(a) - rank(b))) {
      const { x, y } = this.camera.onScreen(node);
      const box = { x, y, right: x + Math.min(node.title.length * 7 + 14, 152) };
      const row = Math.floor(y / 17);
      const near = [row - 1, row, row + 1].flatMap((other) => taken.get(other) ?? []);
      const fits = !near.some((other) => Math.abs(other.y - y) < 17 && other.x < box.right && x < other.right);
      if (fits) taken.set(row, [...(taken.get(row) ?? []), box]);
      node.element.classList.toggle("captioned", fits);
    }
  }

  fold(node) {
    this.folds.set(node.path, !node.folded);
    this.active = node.path;
    this.fitting = false;
    this.draw(node);
  }

  /** Returns the node that the keyboard is on, or the nearest above it that is not folded away. */
  activeNode() {
    return this.visible.findLast(({ path }) => `${this.active} > `.startsWith(path + " > ")) ?? this.visible[0];
  }

  activate(node) {
    if (!node) return;
    this.active = node.path;
    this.draw();
    if (this.camera.reveal(node)) this.fitting = false;
  }

  press(event) {
    const node = this.activeNode();
    if (!node || event.altKey || event.ctrlKey || event.metaKey) return;
    const beside = (by) => this.visible[this.visible.indexOf(node) + by];
    const act = {
      ArrowDown: () => this.activate(beside(1)),
      ArrowUp: () => this.activate(beside(-1)),
      ArrowRight: () => (node.folded ? this.fold(node) : this.activate(node.children[0])),
      ArrowLeft: () => (node.children.length && !node.folded ? this.fold(node) : this.activate(this.nodes[node.parent])),
      Home: () => this.activate(this.visible[0]),
      End: () => this.activate(this.visible.at(-1)),
      Enter: () => this.choose(node),
    }[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  }

  find(nth) {
    const text = $("find").value.trim().toLowerCase();
    const matches = text ? this.nodes.filter((node) => `${node.title} ${node.detail}`.toLowerCase().includes(text)) : [];
    this.found = (nth + matches.length) % matches.length || 0;
    setText($("found"), !text ? "" : matches.length ? `${this.found + 1} of ${matches.length}` : "No match");
    const node = matches[this.found];
    if (!node) return;
    for (let above = this.nodes[node.parent]; above; above = this.nodes[above.parent]) this.folds.delete(above.path);
    this.chosen = this.active = node.path;
    this.fitting = false;
    this.draw();
    this.zoomTo(node);
    this.choose(node, true);
  }

  zoomTo(node) {
    this.fitting = false;
    this.camera.centre(node.x + node.width / 2, node.y + TreeView.size.height / 2, Math.max(this.camera.scale, 1));
  }

  /** Shows the whole tree if that is legible or `anyway` is set, and otherwise the part around the deciding node. */
  fit(anyway) {
    if (!this.visible.length) return;
    const { clientWidth, clientHeight } = $("canvas");
    const { width, height } = this.extent;
    const whole = clamp(Math.min((clientWidth - 24) / width, (clientHeight - 60) / height), Camera.least, 1.15);
    const scale = anyway || whole >= Camera.legible ? whole : clamp((clientWidth - 24) / width, Camera.legible, 1);
    const x = Math.max(16, (clientWidth - (width - 24) * this.camera.across(scale)) / 2);
    this.camera.move(x, (clientHeight - 26 - height * scale) / 2, scale);
    this.fitting = !anyway || whole >= Camera.legible;
    if (scale === whole) return;
    const node = this.visible.findLast((node) => this.leads(node)) ?? this.nodes[0];
    const spare = clientHeight - 44 - height * scale;
    if (spare < 16) this.camera.move(x, clamp(clientHeight / 2 - (node.y + 19) * scale, spare, 16), scale);
    this.camera.reveal(node);
  }
}
