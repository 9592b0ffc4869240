// What has happened to the crowd as a whole: its errors by line, and the output of reloads and prints.
"use strict";

/** `visit` gets an example of a failing line. */
function showErrors(lines, visit) {
  $("errors-panel").hidden = !lines.length;
  const sorted = lines.toSorted((a, b) => a.old - b.old);
  // Counts change all the time, and must not take a button away from under the pointer.
  render($("errors"), sorted.map((line) => ({ ...line, count: 0 })), () => sorted.flatMap((line) => {
    const place = line.file ? [line.file, line.line].filter(Boolean).join(":") : "no line";
    return [
      html("button", { class: "failing", title: `${place}: ${line.message}`, click: () => visit(line.examples[0]) },
        cutLabel(place, place.lastIndexOf("/") + 1), html("span", { class: "pill", "data-status": line.old ? "idle" : "failure" }),
        html("small", {}, (line.old ? "Before a reload: " : "") + line.message)),
      html("div", { class: "examples" }, ...line.examples.map((example) => link(example.label, () => visit(example), { title: "Tick " + example.tick }))),
    ];
  }));
  $("errors").querySelectorAll(".pill").forEach((pill, i) => setText(pill, sorted[i].count.toLocaleString() + "×"));
}

class Output {
  lines = [];
  /** That of the lines that the page has. */
  serial = null;

  /** `open` gets the place that a link names. */
  constructor(open) {
    this.open = open;
  }

  /** Lines that a scenario printed after the moment in view are faint. */
  show({ log, logSerial, clock }, following) {
    const element = $("output");
    if (log) {
      const atEnd = element.scrollTop + element.clientHeight >= element.scrollHeight - 8;
      Object.assign(this, { lines: log, serial: logSerial });
      $("output-panel").hidden = !log.length;
      element.replaceChildren(...log.map((line) => html("div", { class: line.failed ? "failed" : "" },
        line.clock && html("small", {}, Output.when(line.clock)), ...linked(line.text, line, this.open))));
      if (atEnd) element.scrollTop = element.scrollHeight;
    }
    this.lines.forEach((line, i) => element.children[i].classList.toggle("later", !following && line.clock > clock + 1));
  }

  static when = (clock) => (clock < 2 ? "start" : `${clock % 2 ? "after " : ""}tick ${clock >> 1}`);
}
