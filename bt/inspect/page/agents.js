// The list of agents. It has the height of all the matches, but holds only the rows around those in view.
"use strict";

class AgentList {
  static rowHeight = 42;
  rows = [];
  buttons = new Map();
  /** The node whose agents are listed, or null for all. */
  branch = null;

  /** `query` gives the view's part of a request, `loaded` gets each answer, and `choose` a row. */
  constructor({ query, loaded, choose }) {
    Object.assign(this, { query, loaded, choose });
    this.refresh = oneAtATime(() => this.load().catch(() => {})); // the page as a whole reports a lost server
    $("agents").addEventListener("scroll", this.refresh);
    $("search").addEventListener("input", () => this.filter(this.branch));
    $("search").addEventListener("keydown", async (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      const { agents } = await api("agents", this.search()); // the rows may still be those of fewer letters
      if (agents.length) choose(agents[0]);
    });
    $("branch").onclick = () => this.filter(null);
  }

  search() {
    return { ...this.query(), q: $("search").value, in: this.branch?.path };
  }

  filter(branch) {
    this.branch = branch;
    $("branch").hidden = !branch;
    render($("branch"), branch?.path, () => [html("span", { class: "clip" }, "In " + branch?.title), "×"]);
    $("agents").scrollTop = 0;
    this.refresh();
  }

  async load() {
    const skip = Math.max(0, Math.floor($("agents").scrollTop / AgentList.rowHeight) - 30);
    const answer = await api("agents", { ...this.search(), skip });
    const { total, matches, agents } = answer;
    this.total = total;
    this.rows = agents.map((row, i) => ({ ...row, top: (skip + i) * AgentList.rowHeight }));
    setText($("agent-count"), (matches < total ? matches.toLocaleString() + " of " : "") + total.toLocaleString());
    $("agent-rows").style.height = matches * AgentList.rowHeight + "px";
    this.show(this.chosen);
    this.loaded(answer);
  }

  show(chosen) {
    this.chosen = chosen;
    const old = this.buttons;
    const button = (id) => html("button", { class: "agent", click: () => this.choose(this.rows.find((row) => row.id === id)) });
    this.buttons = new Map(this.rows.map(({ id }) => [id, old.get(id) ?? button(id)]));
    const focused = document.activeElement;
    render($("agent-rows"), [...this.buttons.keys()], () => [...this.buttons.values()]);
    if (focused !== document.activeElement) focused.focus({ preventScroll: true });
    const keep = differences(this.rows.map((row) => row.label));
    for (const row of this.rows) {
      const element = fill(this.buttons.get(row.id), { "aria-pressed": row.id === chosen, title: row.label, style: { top: row.top + "px" } }, []);
      const doing = [row.paused && "paused", row.state, row.action || row.status, row.squad, row.error].filter(Boolean).join(" · ");
      const status = row.error ? "error" : row.paused ? "halted" : row.status || "idle";
      render(element, [row.label, keep.get(row.label), status, doing], () => [
        statusIcon(status),
        html("span", { class: "grow" }, cutLabel(row.label, keep.get(row.label)), html("small", { class: "clip", title: doing }, doing)),
      ]);
    }
  }
}
