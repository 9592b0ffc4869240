// The plot of a scenario's actors, with the chosen one's trail and the places on its blackboard. Y grows downwards.
"use strict";

function showPlot(scene, chosen, blackboard, choose) {
  $("plot-panel").hidden = !scene;
  if (!scene) return;
  const coordinate = (value, name) => Number(value.match(new RegExp(`^[^{]*\\{(?:[^{}]*, )?${name} = (-?[\\d.e+-]+)`))?.[1]);
  const places = blackboard
    .map(({ key, value }) => ({ label: key, x: coordinate(value, "x"), y: coordinate(value, "y") }))
    .filter(({ x, y }) => Number.isFinite(x + y));
  render($("plot"), [scene, chosen, places], () => {
    const size = 220;
    const xs = [scene.bounds[0], scene.bounds[2], ...places.map((place) => place.x)];
    const ys = [scene.bounds[1], scene.bounds[3], ...places.map((place) => place.y)];
    const span = Math.max(Math.max(...xs) - Math.min(...xs), Math.max(...ys) - Math.min(...ys)) * 1.35 || 10;
    const [left, top] = [xs, ys].map((values) => (Math.min(...values) + Math.max(...values) - span) / 2);
    const at = (x, y) => [((x - left) / span) * size, ((y - top) / span) * size];
    const unit = 10 ** Math.floor(Math.log10(span / 4));
    const cell = unit * [5, 2, 1].find((factor) => factor === 1 || unit * factor <= span / 4);
    let grid = "";
    for (let i = 0; i <= span / cell; i++) {
      const [x, y] = at((Math.ceil(left / cell) + i) * cell, (Math.ceil(top / cell) + i) * cell);
      grid += `M${x} 0V${size}M0 ${y}H${size}`;
    }
    // A caption that would cover an earlier one is left out.
    const taken = [];
    const caption = (item, below, style) => {
      const [x, y] = at(item.x, item.y);
      const half = Math.min(item.label.length * 3, size / 2);
      const box = { x: clamp(x, half, size - half), y: y + below, half };
      if (taken.some((other) => Math.abs(other.x - box.x) < other.half + half && Math.abs(other.y - box.y) < 11)) return null;
      taken.push(box);
      return svg("text", { x: box.x, y: box.y, class: style, "text-anchor": "middle" }, item.label);
    };
    const own = (scene.dots ?? []).filter((dot) => dot.id === chosen);
    const others = (scene.dots ?? []).filter((dot) => dot.id !== chosen);
    const circle = (dot, r, style) => {
      const [cx, cy] = at(dot.x, dot.y);
      return svg("circle", { cx, cy, r, class: style, pointerdown: () => choose(dot.id) }, svg("title", {}, `${dot.label} (${[dot.x, dot.y].map((n) => Number(n.toPrecision(6))).join(", ")})`));
    };
    return [
      svg("path", { class: "grid", d: grid }),
      svg("text", { x: 6, y: size - 6 }, "grid " + Number(cell.toPrecision(1))),
      svg("polyline", { class: "trail", points: (scene.trail ?? []).map(([x, y]) => at(x, y)).join(" ") }),
      ...places.map((place) => svg("path", { class: "place", d: `M${at(place.x, place.y)}m0-5l5 5-5 5-5-5z` })),
      ...others.map((dot) => circle(dot, 4, "")),
      ...own.flatMap((dot) => [circle(dot, 5.5, "chosen"), caption(dot, -9, "chosen")]),
      ...places.map((place) => caption(place, 16, "")),
      ...(others.length <= 6 ? others.map((dot) => caption(dot, -8, "")) : []),
    ];
  });
}
