// The list of agents. It has the height of all the matches, but holds only the rows around those in view.
"use strict";

class AgentList {
  static rowHeight = 42;
  rows = [];
  buttons = new Map();

  constructor(choose) {
    this.choose = choose;
    this.refresh = oneAtATime(() => this.load().catch(() => {})); // the page as a whole reports a lost server
    $("agents").addEventListener("scroll", this.refresh);
    $("search").addEventListener("input", () => {
      $("agents").scrollTop = 0;
      this.refresh();
    });
    $("search").addEventListener("keydown", (event) => event.key === "Enter" && this.rows[0] && choose(this.rows[0].id));
  }

  async load() {
    this.skip = Math.max(0, Math.floor($("agents").scrollTop / AgentList.rowHeight) - 30);
    const { total, matches, agents } = await api("agents", { q: $("search").value, skip: this.skip });
    this.rows = agents.map((row, i) => ({ ...row, top: (this.skip + i) * AgentList.rowHeight }));
    setText($("agent-count"), (matches < total ? matches.toLocaleString() + " of " : "") + total.toLocaleString());
    $("agent-rows").style.height = matches * AgentList.rowHeight + "px";
    this.show(this.chosen);
    if (this.chosen == null && agents.length) this.choose(agents[0].id);
  }

  show(chosen) {
    this.chosen = chosen;
    const old = this.buttons;
    this.buttons = new Map(this.rows.map(({ id }) => [id, old.get(id) ?? html("button", { class: "agent", click: () => this.choose(id) })]));
    render($("agent-rows"), [...this.buttons.keys()], () => [...this.buttons.values()]);
    for (const row of this.rows) {
      const button = fill(this.buttons.get(row.id), { "aria-pressed": row.id === chosen, title: row.label, style: { top: row.top + "px" } }, []);
      const doing = row.paused ? "paused" : row.action || row.status;
      render(button, [row.label, row.status, doing], () => [
        statusIcon(row.status || "idle"),
        html("span", { class: "grow" }, html("b", { class: "clip" }, row.label), html("small", { class: "clip" }, doing)),
      ]);
    }
  }
}
