// The panels of words: answers, the chosen node with its source, the blackboard and the squad.
"use strict";

/** Sets an answer from the trace: statements, with the evidence that is indented below them. */
function showAnswer(element, answer, open) {
  render(element, answer, () => (answer?.text ?? "").replace(/^[^:]*: /, "").split("\n").filter(Boolean).map((line, i) => {
    const parts = (text = "") => linked(text, answer, open);
    if (line.startsWith("  ")) return html("div", { class: "evidence" }, ...parts(line.trim()));
    if (i > 0) return html("div", { class: line.startsWith("and ") ? "" : "note" }, ...parts(line));
    const [, lead, rest] = line.match(/^(.*?)((?:, because |; no other ).*)?$/s);
    return html("div", {}, html("strong", {}, ...parts(lead)), ...parts(rest));
  }));
}

class NodePanel {
  static tokens = /(--.*|\/\/.*)|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|\b(\d[\d.]*)\b|\b(and|break|do|else|elseif|end|false|for|func|function|if|in|local|nil|not|or|repeat|return|then|true|until|while)\b/g;

  static meanings = { link: "The line of the link", error: "Where the error was raised", code: "Where it is defined", use: "Where the tree uses it" };

  /** `open` gets the place that a link names, or null to go back to the node's own. */
  constructor(open) {
    this.open = open;
    // Longer reasons shrink the source. Its line stays in sight, unless the reader has scrolled away.
    new ResizeObserver(() => $("source").scrollTop === this.revealedAt && this.reveal()).observe($("source"));
  }

  /** `source` is the version of the scripts in view, `current` that which runs, and `epoch` changes when files on disk may have. */
  show({ node, status, agent, place, source, current, epoch }) {
    $("node").hidden = !node && !place;
    $("no-node").hidden = !$("node").hidden;
    setText($("node-heading"), place && !node ? "Source" : "Node");
    render($("node-title"), [node?.title, node?.kind, status, agent?.traced], () => (!node ? [] : [
      status && statusIcon(status), html("strong", { class: "clip" }, node.title), node.kind !== node.title && html("span", { class: "muted" }, node.kind),
      status && html("span", { class: "pill", "data-status": status }, status !== "idle" ? status : agent.traced ? "not reached" : "not known"),
    ]));
    setText($("node-options"), node?.options ?? "");
    showAnswer($("reasons"), node && agent?.reasons, this.open);
    const places = Object.entries({ link: place, error: agent?.errors[node?.index], code: node?.code, use: node?.pos }).filter(([, pos]) => pos?.file);
    const preferred = this.preferredFor === node?.path || !agent?.errors[node?.index] ? this.preferred : null;
    const [open, pos] = (!place && places.find(([name]) => name === preferred)) || places[0] || [];
    render($("places"), [places, open, node?.path], () => places.map(([name, { file, line }]) => html("button", {
      "aria-pressed": name === open,
      title: NodePanel.meanings[name],
      click: () => {
        if (name === "link") return;
        Object.assign(this, { preferred: name, preferredFor: node.path });
        this.open(null);
      },
    }, html("span", { class: "clip" }, line ? `${file}:${line}` : file))));
    this.showSource(pos, pos?.source ?? source, current, epoch);
  }

  async showSource(pos, source, current, epoch) {
    const key = JSON.stringify([pos, source, current, epoch]);
    if (key === this.key) return;
    this.key = key;
    const lines = document.createDocumentFragment();
    let note = "";
    try {
      const { text, onDisk } = pos ? await api("source", { file: pos.file, source }) : {};
      if (onDisk) note = "The file as it is on disk now.";
      else if (pos && current && source !== current) note = "Not the version that runs now.";
      if (text) text.split(/\r\n|\n|\r/).forEach((line, i) => lines.append(html("div", { class: i + 1 === pos.line ? "here" : "" }, ...this.colour(line))));
    } catch (error) {
      lines.append(html("p", { class: "muted" }, error.message));
    }
    if (key !== this.key) return;
    setText($("source-note"), note);
    $("source").replaceChildren(lines);
    this.reveal();
  }

  reveal() {
    $("source").scrollTo(0, ($("source").querySelector(".here")?.offsetTop ?? 0) - Math.min(44, $("source").clientHeight / 3));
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

  /** The entries are null for a tick that was not traced. */
  show(known, flowing) {
    const entries = known ?? [];
    const now = performance.now();
    const old = this.seen;
    this.seen = new Map(entries.map(({ key, value }) => {
      const last = old.get(key);
      return [key, { value, at: !flowing || !old.size ? -Infinity : last?.value === value ? last.at : now }];
    }));
    const rows = entries.map((entry) => ({ ...entry, fresh: !!entry.was || now - this.seen.get(entry.key).at < 600 }));
    const none = known ? "No keys have values." : "Not known at this tick.";
    render($("board"), [rows, none], () => (rows.length ? rows.map(entryRow) : [html("p", { class: "muted" }, none)]));
  }
}

function entryRow({ key, value, was, written, changed, fresh }) {
  const note = [was && "was " + was, written && "written " + written, changed && "changed inside since"].filter(Boolean).join(" · ");
  return html("div", { class: fresh ? "entry changed" : "entry", title: note },
    html("b", {}, key), html("span", {}, ...[value].flat()), note && html("small", { class: "clip" }, note));
}

/** Shows a squad as the tick in view saw it. `choose` gets a member. */
function showSquad(squad, choose) {
  $("squad-panel").hidden = !squad;
  if (!squad) return;
  const { name, size, cut, values = [], claims = [], members = [] } = squad;
  const member = ({ id, label }) => (id ? link(label, () => choose({ id })) : label + " ");
  setText($("squad-name"), name);
  render($("squad"), squad, () => [
    ...values.map(entryRow),
    ...claims.map((claim) => fill(entryRow({ key: claim.name, value: ["claimed by ", member(claim.holder)] }), { class: "entry claim" }, [])),
    cut && html("p", { class: "muted" }, "It has more values or claims than are kept."),
    fill(entryRow({ key: size === 1 ? "1 member" : size.toLocaleString() + " members", value: [...members.map(member), size > members.length && "…"] }), { class: "entry members" }, []),
  ]);
}
