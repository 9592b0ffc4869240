// The tree: it grows to the right with one row for each end, so that priority reads downwards and names stay level.
"use strict";

class TreeView {
  static size = { height: 38, row: 46, gap: 30, widest: 220 };
  /** Larger trees start by following the running branch. */
  static small = 40;
  static active = ["running", "error"];
  /** Below this scale, names are hard to read. */
  static legible = 0.7;
  nodes = [];
  statuses = {};
  /** What the user has folded (true) or opened (false), by path. */
  folds = new Map();
  camera = { x: 0, y: 0, scale: 1 };
  /** The camera fits the tree until the user moves it. */
  fitting = true;

  constructor(choose) {
    this.choose = choose;
    this.ruler = document.createElement("canvas").getContext("2d");
    const canvas = $("canvas");
    onDrag(canvas, (now, last) => now !== last && this.pan(now.clientX - last.clientX, now.clientY - last.clientY));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const box = canvas.getBoundingClientRect();
      if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(-clamp(event.deltaY, -30, 30) / 150), event.clientX - box.left, event.clientY - box.top);
      else this.pan(-event.deltaX, -event.deltaY);
    }, { passive: false });
    new ResizeObserver(() => this.fitting && this.fit()).observe(canvas);
    $("zoom-in").onclick = () => this.zoom(1.25);
    $("zoom-out").onclick = () => this.zoom(0.8);
    $("fit").onclick = () => this.fit(true);
    $("focus").onclick = () => {
      this.follow(!this.following);
      this.folds.clear();
      this.fitting = true;
      this.draw();
    };
    $("find").addEventListener("input", () => this.find(0));
    $("find").addEventListener("keydown", (event) => event.key === "Enter" && this.find(this.found + 1));
    $("legend").append(...["running", "success", "failure", "halted", "error", "idle"].map((status) =>
      html("span", { class: "row" }, statusIcon(status), status === "idle" ? "not reached" : status)));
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
      if (node.parent >= 0) this.nodes[node.parent].below += node.below + 1;
    }
    this.layoutKey = null;
  }

  show(statuses, chosen, breaks) {
    Object.assign(this, { statuses, chosen, breaks });
    this.draw();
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
      else if (x != null) this.pan((x - anchor.x) * this.camera.scale, (y - anchor.y) * this.camera.scale);
    }
    for (const node of visible) this.paint(node);
  }

  widthOf(node) {
    const measure = (font, text) => {
      this.ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
      return this.ruler.measureText(text).width;
    };
    return (node.width ??= Math.min(TreeView.size.widest, Math.ceil(Math.max(measure("600 12.5px", node.title), measure("10.5px", node.detail))) + 48));
  }

  layOut() {
    const { height, row, gap } = TreeView.size;
    let rows = 0;
    for (const node of this.visible) {
      const parent = this.nodes[node.parent];
      this.widthOf(node);
      // Siblings' children start in one column, clear of the widest sibling that has any.
      node.reach = node.folded ? 0 : node.children.reduce((most, child) => Math.max(most, child.children.length ? this.widthOf(child) : 0), 0);
      node.x = parent ? parent.x + (this.nodes[parent.parent]?.reach ?? parent.width) + gap : 0;
      if (node.folded || !node.children.length) node.y = rows++ * row;
    }
    for (const node of this.visible.toReversed()) {
      if (!node.folded && node.children.length) node.y = (node.children[0].y + node.children.at(-1).y) / 2;
    }
    this.extent = { width: this.visible.reduce((most, node) => Math.max(most, node.x + node.width + 24), 0), height: rows * row };
    const boxes = document.createDocumentFragment();
    const edges = document.createDocumentFragment();
    for (const node of this.visible) {
      node.element ??= this.build(node);
      boxes.append(fill(node.element, { style: { left: node.x + "px", top: node.y + "px", width: node.width + "px" } }, []));
      const parent = this.nodes[node.parent];
      if (!parent) continue;
      const [from, to, bend] = [parent.y + height / 2, node.y + height / 2, node.x - gap / 2];
      const turn = clamp((to - from) / 2, -8, 8);
      const d = `M${parent.x + parent.width} ${from}H${bend - 8}Q${bend} ${from} ${bend} ${from + turn}V${to - turn}Q${bend} ${to} ${bend + 8} ${to}H${node.x}`;
      edges.append((node.edge = svg("path", { d })));
      node.painted = null;
    }
    $("nodes").replaceChildren(boxes);
    $("edges").replaceChildren(edges);
  }

  build(node) {
    node.sign = html("span", { class: "row" });
    const words = html("span", { class: "grow" }, html("b", { class: "clip" }, node.title), node.detail && html("small", { class: "clip" }, node.detail));
    const title = [node.path, node.options].filter(Boolean).join("\n");
    const box = html("button", { class: "box", title, click: () => this.choose(node.path), focus: () => box.matches(":focus-visible") && this.reveal(node) }, node.sign, words);
    if (node.children.length) node.toggle = html("button", { class: "fold", "aria-label": "Fold or open " + node.title, click: () => this.fold(node) });
    const element = html("div", { class: "node" }, box, node.toggle);
    element.classList.toggle("end", !node.children.length);
    element.classList.toggle("asks", ["condition", "is", "received"].includes(node.kind));
    return element;
  }

  paint(node) {
    const status = this.status(node);
    node.element.classList.toggle("chosen", node.path === this.chosen);
    node.element.classList.toggle("breaks", this.breaks.includes(node.path));
    if (node.toggle) {
      node.toggle.setAttribute("aria-expanded", !node.folded);
      setText(node.toggle, node.folded ? "+" + node.below : "−");
    }
    if (node.painted === status) return;
    node.painted = node.element.dataset.status = status;
    node.sign.replaceChildren(statusIcon(status));
    if (!node.edge) return;
    // Siblings share a trunk, on which the running edge lies on top, and those that were not reached below.
    node.edge.dataset.status = status;
    if (TreeView.active.includes(status)) $("edges").append(node.edge);
    else $("edges").prepend(node.edge);
  }

  fold(node) {
    this.folds.set(node.path, !node.folded);
    this.fitting = false;
    this.draw(node);
  }

  find(nth) {
    const text = $("find").value.trim().toLowerCase();
    const matches = text ? this.nodes.filter((node) => `${node.title} ${node.detail}`.toLowerCase().includes(text)) : [];
    if (!matches.length) return;
    const node = matches[(this.found = nth % matches.length)];
    for (let above = this.nodes[node.parent]; above; above = this.nodes[above.parent]) this.folds.delete(above.path);
    this.choose((this.chosen = node.path));
    this.fitting = false;
    this.draw();
    this.reveal(node);
  }

  /** Moves the camera as little as brings a node well into view. */
  reveal(node) {
    const { clientWidth, clientHeight } = $("canvas");
    const { x, y, scale } = this.camera;
    const [left, top] = [x + node.x * scale, y + node.y * scale];
    this.move({ x: x + clamp(left, 20, clientWidth - node.width * scale - 30) - left, y: y + clamp(top, 20, clientHeight - 90) - top, scale });
  }

  /** Shows the whole tree if that is legible or `anyway` is set, and otherwise the part around the deciding node. */
  fit(anyway) {
    if (!this.visible?.length) return;
    const { clientWidth, clientHeight } = $("canvas");
    const { width, height } = this.extent;
    const whole = clamp(Math.min((clientWidth - 24) / width, (clientHeight - 60) / height), 0.02, 1.15);
    const scale = anyway || whole >= TreeView.legible ? whole : clamp((clientWidth - 24) / width, TreeView.legible, 1);
    this.move({ x: Math.max(16, (clientWidth - (width - 24) * scale) / 2), y: (clientHeight - 26 - height * scale) / 2, scale });
    this.fitting = !anyway || whole >= TreeView.legible;
    if (scale === whole) return;
    const node = this.visible.findLast((node) => this.leads(node)) ?? this.nodes[0];
    const spare = clientHeight - 44 - height * scale;
    if (spare < 16) this.move({ ...this.camera, y: clamp(clientHeight / 2 - (node.y + 19) * scale, spare, 16) });
    this.reveal(node);
  }

  pan(dx, dy) {
    this.fitting = false;
    this.move({ ...this.camera, x: this.camera.x + dx, y: this.camera.y + dy });
  }

  zoom(factor, atX = $("canvas").clientWidth / 2, atY = $("canvas").clientHeight / 2) {
    const { x, y, scale } = this.camera;
    const next = clamp(scale * factor, 0.02, 2.5);
    this.fitting = false;
    this.move({ x: atX - ((atX - x) * next) / scale, y: atY - ((atY - y) * next) / scale, scale: next });
  }

  move(camera) {
    this.camera = camera;
    $("sheet").style.transform = `translate(${Math.round(camera.x)}px, ${Math.round(camera.y)}px) scale(${camera.scale})`;
  }
}
