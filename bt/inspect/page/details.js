// The panels of words: answers, the chosen node with its source, and the blackboard.
"use strict";

/** Sets an answer from the trace: statements, with the evidence that is indented below them. */
function showAnswer(element, answer = "") {
  render(element, answer, () => answer.replace(/^[^:]*: /, "").split("\n").filter(Boolean).map((line, i) => {
    if (line.startsWith("  ")) return html("div", { class: "evidence" }, line.trim());
    if (i > 0) return html("div", { class: line.startsWith("and ") ? "" : "note" }, line);
    const [, lead, rest] = line.match(/^(.*?)((?:, because |; no other ).*)?$/);
    return html("div", {}, html("strong", {}, lead), rest);
  }));
}

class NodePanel {
  static tokens = /(--.*|\/\/.*)|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|\b(\d[\d.]*)\b|\b(and|break|do|else|elseif|end|false|for|func|function|if|in|local|nil|not|or|repeat|return|then|true|until|while)\b/g;

  constructor() {
    // Longer reasons shrink the source. Its line stays in sight, unless the reader has scrolled away.
    new ResizeObserver(() => $("source").scrollTop === this.revealedAt && this.reveal()).observe($("source"));
  }

  /** `version` changes whenever the files may have. */
  show(node, status, reasons, version) {
    $("node").hidden = !node;
    $("no-node").hidden = !!node;
    if (!node) return;
    render($("node-title"), [node.title, node.kind, status], () => [
      statusIcon(status), html("strong", { class: "clip" }, node.title), node.kind !== node.title && html("span", { class: "muted" }, node.kind),
      html("span", { class: "pill", "data-status": status }, status === "idle" ? "not reached" : status),
    ]);
    setText($("node-options"), node.options ?? "");
    showAnswer($("reasons"), reasons);
    const places = [["Code", node.code], ["Use", node.pos]].filter(([, pos]) => pos?.file);
    const [open, pos] = places.find(([name]) => name === this.preferred) ?? places[0] ?? [];
    this.again = () => this.show(node, status, reasons, version);
    render($("places"), [places, open], () => places.map(([name, { file, line }]) => html("button", {
      "aria-pressed": name === open,
      title: name === "Code" ? "Where it is defined" : "Where the tree uses it",
      click: () => {
        this.preferred = name;
        this.again();
      },
    }, html("span", { class: "clip" }, line ? `${file}:${line}` : file))));
    this.showSource(pos, version);
  }

  async showSource(pos, version) {
    const key = JSON.stringify([pos, version]);
    if (key === this.key) return;
    this.key = key;
    const lines = document.createDocumentFragment();
    try {
      const text = pos ? await api("source", { file: pos.file }) : "";
      if (text) text.split(/\r\n|\n|\r/).forEach((line, i) => lines.append(html("div", { class: i + 1 === pos.line ? "here" : "" }, ...this.colour(line))));
    } catch (error) {
      lines.append(html("p", { class: "muted" }, error.message));
    }
    if (key !== this.key) return;
    $("source").replaceChildren(lines);
    this.reveal();
  }

  reveal() {
    $("source").scrollTo(0, ($("source").querySelector(".here")?.offsetTop ?? 0) - 44);
    this.revealedAt = $("source").scrollTop;
  }

  colour(line) {
    if (line.length > 1000) return [line];
    const kinds = [null, "comment", "string", "number", "keyword"];
    return line.split(NodePanel.tokens).map((text, i) => text && (i % kinds.length ? html("span", { class: kinds[i % kinds.length] }, text) : text));
  }
}

class Blackboard {
  /** When each key's value was last seen to change, for changes that fall between two polls. */
  seen = new Map();

  show(entries, flowing) {
    const now = performance.now();
    const old = this.seen;
    this.seen = new Map(entries.map(({ key, value }) => {
      const last = old.get(key);
      return [key, { value, at: !flowing || !old.size ? -Infinity : last?.value === value ? last.at : now }];
    }));
    const rows = entries.map((entry) => ({ ...entry, changed: !!entry.was || now - this.seen.get(entry.key).at < 600 }));
    render($("board"), rows, () => (rows.length ? rows.map(this.row) : [html("p", { class: "muted" }, "No keys have values.")]));
  }

  row({ key, value, was, written, changed }) {
    const note = [was && "was " + was, written && "written " + written].filter(Boolean).join(" · ");
    return html("div", { class: changed ? "entry changed" : "entry", title: note },
      html("b", {}, key), html("span", {}, value), note && html("small", { class: "clip" }, note));
  }
}
