// The timeline: what the agent did in the frames around the chosen one.
"use strict";

class Timeline {
  static marks = {
    error: ["!", "error"], reload: ["↻", "success"], restore: ["↺", "success"], switch: ["⇄", "success"],
    interrupt: ["▼", "halted"], event: ["◆", "running"], close: ["×", "idle"],
  };
  /** Each action keeps the hue that it was first given. */
  hues = new Map();

  /** `seek` gets the changes to the view, and whether they only go on with a move that has begun. */
  constructor(seek) {
    this.seek = seek;
    onDrag($("track"), (event, last) => {
      if (!this.shown) return;
      const box = $("track").getBoundingClientRect();
      this.goTo(this.shown.ticks.findLastIndex((_, i) => this.offset(i) <= (event.clientX - box.left) / box.width), this.shown.from, event !== last);
    });
    $("overview").oninput = () => seek({ at: $("overview").valueAsNumber, from: null }, true);
    $("back").onclick = () => this.nudge(-1);
    $("forward").onclick = () => this.nudge(1);
    $("latest").onclick = () => seek({ tick: null, nth: null, from: null });
  }

  /** Returns how far along the track a frame begins. One that was not traced stands for many ticks, and is wider. */
  offset(index) {
    const { ticks, untraced } = this.shown;
    const traced = ticks.length - untraced;
    const weight = Math.max(1, traced / Math.max(14, 1.5 * untraced));
    return (Math.min(index, untraced) * weight + Math.max(index - untraced, 0)) / (untraced * weight + traced);
  }

  goTo(index, from, continued) {
    const { ticks, nths } = this.shown;
    this.index = clamp(index, 0, ticks.length - 1);
    this.seek({ tick: ticks[this.index], nth: nths[this.index], from }, continued);
  }

  nudge(frames) {
    if (!this.shown) return;
    const index = this.index + frames;
    this.goTo(index, index < 30 || index > this.shown.ticks.length - 30 ? null : this.shown.from, true);
  }

  tone({ action, status }) {
    if (status !== "running" && status !== "success") return `var(--${status || "edge"})`;
    if (!this.hues.has(action)) this.hues.set(action, [258, 175, 75, 300, 215, 130][this.hues.size % 6]);
    return `oklch(0.66 0.14 ${this.hues.get(action)})`;
  }

  show(agent, chosen) {
    this.shown = agent?.timeline;
    document.querySelector("footer").hidden = !agent;
    if (!agent) return;
    const { first, at, last, from, ticks, nths, untraced, spans, marks } = agent.timeline;
    // An answer may be older than the last key press, which the next one goes on from.
    const wanted = ticks.findIndex((tick, i) => tick === chosen.tick && nths[i] === (chosen.nth ?? 0));
    this.index = wanted >= 0 ? wanted : at - from;
    $("latest").setAttribute("aria-pressed", chosen.tick == null);
    $("overview").hidden = last - first < ticks.length;
    setText($("tick"), agent.ticked ? "Tick " + agent.tick : agent.tick ? "After tick " + agent.tick : "Start");
    setText($("time"), agent.time == null ? "" : agent.time.toFixed(2) + " s");
    const pixels = (index) => this.offset(index) * $("track").clientWidth;
    const middle = (at) => ({ left: 100 * this.offset(at - from + 0.5) + "%" });
    Object.assign($("cursor").style, middle(at));
    Object.assign($("overview"), { min: first, max: last, value: chosen.at ?? at });
    fill($("track"), { "aria-valuemin": ticks[0], "aria-valuemax": ticks.at(-1), "aria-valuenow": agent.tick }, []);
    render($("spans"), [spans, from, ticks.length], () => spans.map((span) => {
      const words = span.status === "failure" || span.status === "error" ? `${span.status} at ${span.action}` : span.action;
      const [start, end] = [span.at - from, span.at - from + span.length].map((index) => 100 * this.offset(index));
      const style = { left: start + "%", width: end - start + "%" };
      const element = html("div", { class: span.at - from < untraced ? "clip untraced" : "clip", title: words, style }, end - start > 3 && words);
      element.style.setProperty("--tone", this.tone(span));
      return element;
    }));
    render($("marks"), [marks, from, ticks.length], () => marks.map((mark) => {
      const [symbol, status] = Timeline.marks[mark.do];
      return html("span", { title: `${mark.do} ${mark.name}`, "data-status": status, style: middle(mark.at) }, symbol);
    }));
    const every = [1, 2, 5, 10, 20, 50, 100].find((step) => step * (pixels(ticks.length) - pixels(ticks.length - 1)) >= 60) ?? 200;
    render($("ruler"), [ticks, every], () => {
      let labelled = -1;
      return ticks.map((tick, i) => {
        if ((labelled >= 0 && pixels(i) - pixels(labelled) < 44) || tick === ticks[labelled] || (i >= untraced && tick % every)) return null;
        labelled = i;
        return html("span", { style: middle(from + i) }, String(tick));
      });
    });
  }
}
