// The timeline: what the agent did in the frames around the chosen one.
"use strict";

class Timeline {
  static marks = {
    error: ["!", "error"], reload: ["↻", "success"], restore: ["↺", "success"],
    interrupt: ["▼", "halted"], event: ["◆", "running"], close: ["×", "idle"],
  };
  /** Each action keeps the hue that it was first given. */
  hues = new Map();

  /** `seek` gets a frame's position, or null for the newest, and where the timeline should start. */
  constructor(seek) {
    this.seek = seek;
    onDrag($("track"), (event) => {
      if (!this.agent) return;
      const { from, ticks } = this.agent.timeline;
      const box = $("track").getBoundingClientRect();
      seek(from + clamp(Math.floor(((event.clientX - box.left) / box.width) * ticks.length), 0, ticks.length - 1), from);
    });
    $("overview").oninput = () => seek($("overview").valueAsNumber);
    $("back").onclick = () => this.nudge(-1);
    $("forward").onclick = () => this.nudge(1);
    $("latest").onclick = () => seek(null);
  }

  nudge(frames) {
    if (!this.agent) return;
    this.at = clamp(this.at + frames, this.agent.first, this.agent.last);
    this.seek(this.at, this.agent.timeline.from);
  }

  tone({ action, status }) {
    if (status !== "running" && status !== "success") return `var(--${status || "edge"})`;
    if (!this.hues.has(action)) this.hues.set(action, [258, 175, 75, 300, 215, 130][this.hues.size % 6]);
    return `oklch(0.66 0.14 ${this.hues.get(action)})`;
  }

  show(agent, wanted) {
    this.agent = agent;
    $("latest").setAttribute("aria-pressed", wanted == null);
    $("track").style.visibility = agent ? "" : "hidden";
    $("overview").hidden = !agent || agent.last - agent.first < agent.timeline.ticks.length;
    setText($("tick"), !agent ? "" : agent.status ? "Tick " + agent.tick : agent.tick ? "After tick " + agent.tick : "Start");
    setText($("time"), agent ? agent.time.toFixed(2) + " s" : "");
    if (!agent) return;
    this.at = wanted ?? agent.at;
    const { from, ticks, spans, marks } = agent.timeline;
    const share = (frames) => (100 * frames) / ticks.length + "%";
    const middle = (at) => ({ left: share(at - from + 0.5) });
    Object.assign($("cursor").style, middle(agent.at));
    Object.assign($("overview"), { min: agent.first, max: agent.last, value: this.at });
    fill($("track"), { "aria-valuemin": ticks[0], "aria-valuemax": ticks.at(-1), "aria-valuenow": agent.tick }, []);
    render($("spans"), spans, () => spans.map((span) => {
      const words = span.status === "failure" || span.status === "error" ? `${span.status} at ${span.action}` : span.action;
      const element = html("div", { class: "clip", title: words, style: { left: share(span.at - from), width: share(span.length) } }, span.length * 25 > ticks.length && words);
      element.style.setProperty("--tone", this.tone(span));
      return element;
    }));
    render($("marks"), [marks, from, ticks.length], () => marks.map((mark) => {
      const [symbol, status] = Timeline.marks[mark.do];
      return html("span", { title: `${mark.do} ${mark.name}`, "data-status": status, style: middle(mark.at) }, symbol);
    }));
    const every = [1, 2, 5, 10, 20, 50].find((step) => ticks.length / step <= 14);
    render($("ruler"), ticks, () => ticks.map((tick, i) => tick % every === 0 && tick !== ticks[i - 1] && html("span", { style: middle(from + i) }, String(tick))));
  }
}
