// What the user has chosen, and the loop that asks the server about it.
"use strict";

/**
 * The view. With no agent, `tree` names the one whose agents are counted, and is "" for any. A null `tick` follows the
 * newest. `place` is a line of source to show in place of the node's. `at` asks for a frame by its position.
 */
const chosen = Link.read();
/** Counts the changes of the view, so that an answer to an older question decides nothing. */
let version = 0;
/** Counts the orders that have not been answered. */
let ordering = 0;
let state = {};
let census = null;
let treeKey = null;
let toastTimer;

const address = new Link();
const openPlace = (place) => choose({ place });
const tree = new TreeView((node, continued) => {
  if (chosen.agent == null) agents.filter(node);
  choose({ node: node.path, place: null }, continued);
});
const agents = new AgentList({
  query: () => ({ agent: chosen.agent, tick: chosen.tick, nth: chosen.nth, census: chosen.agent == null ? chosen.tree ?? "" : null, tree: treeKey }),
  loaded: showRoster,
  choose: chooseAgent,
});
const timeline = new Timeline(choose);
const nodePanel = new NodePanel(openPlace);
const blackboard = new Blackboard();
const output = new Output(openPlace);

const refresh = oneAtATime(async () => {
  const asked = version;
  const { agent, tick, nth, at, from, node } = chosen;
  const silence = setTimeout(() => showMode(state.live ? "The game does not answer" : "Waiting for the server", "failure"), 1500);
  const next = await api("state", { agent, tick, nth, at, from, node, tree: treeKey, log: output.serial }).catch((error) => {
    showMode(error.refused ? "Error" : "Disconnected", "failure");
    if (error.refused) showProblems([{ text: error.message }]);
  });
  clearTimeout(silence);
  if (!next) return;
  const before = state;
  state = next;
  adopt(next.agent);
  showChanges(before);
  if (asked === version && !ordering) follow();
  show();
});

/** Unless the change only goes on with the last one, Back undoes it. */
function choose(changes, continued) {
  if (!continued) address.advance();
  if ("agent" in changes && changes.agent !== chosen.agent) blackboard.seen.clear();
  Object.assign(chosen, { at: null }, changes);
  version++;
  refresh();
  if (state.player || !state.live || "agent" in changes || "tree" in changes) agents.refresh();
}

/** Goes to another agent at the same moment, at which its own tick may have another number. */
function chooseAgent({ id, tick }) {
  const still = !state.live && state.agent && chosen.tick == null ? { tick: state.agent.tick } : {};
  choose({ agent: id, from: null, place: null, ...still, ...(tick && { tick, nth: null }) });
}

function visitStop({ agent, node, file, line }, continued) {
  const place = file && !node ? { file, line, source: state.player.error.source ?? 0 } : null;
  choose({ agent: agent || chosen.agent, node: node || null, place, tick: null, nth: null, from: null }, continued);
}

/** Shows the view in the address. A scenario is played up to its tick, if need be. */
async function openLink() {
  address.accept();
  const view = Link.read();
  if (view.scenario != null) ordering++;
  choose(view, true);
  if (view.scenario == null) return;
  await api("order", {}, { do: "choose", name: view.scenario, agent: view.agent, tick: view.tick, nth: view.nth }).catch((error) => toast(error.message));
  ordering--;
  choose({}, true);
}

async function order(what, details, refused = toast) {
  ordering++;
  const taken = await api("order", {}, { do: what, agent: chosen.agent, ...details }).then(() => true, (error) => refused(error.message));
  ordering--;
  choose(!taken || ["break", "speed", "pause", "choose"].includes(what) ? {} : { tick: null, nth: null, from: null }, true);
  agents.refresh();
}

function toast(text) {
  setText($("toast"), text);
  $("toast").hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), 5000);
}

function showProblems(problems, stop) {
  $("problem").hidden = !problems.length;
  render($("problem"), [problems, stop], () => [
    stop && html("button", { click: () => visitStop(stop) }, "Show"),
    ...problems.map((problem) => html("div", {}, ...linked(problem.text, problem, openPlace))),
  ]);
}

/** Takes the tree from an answer that has one. */
function adopt(drawn) {
  if (!drawn?.tree) return;
  tree.setTree(drawn.tree);
  treeKey = drawn.treeKey;
}

function showRoster(answer) {
  if (chosen.agent != null) return;
  adopt((census = answer.census));
  refresh();
}

function showChanges(before) {
  const { notice, player } = state;
  if (notice.failed) $("toast").hidden = true;
  else if (notice.serial !== before.notice?.serial && notice.text) toast(notice.text);
  showPlayer(player, before.player);
  if (!before.player) return;
  if (player.take !== before.player.take && chosen.place?.source != null) chosen.place = null;
  if (player.take !== before.player.take || state.clock !== before.clock) agents.refresh();
}

/** The last of the player's stops that has been seen. */
let stops = null;

/** Moves the view as the answer to its own question asks, and writes it into the address. */
function follow() {
  const { agent, player, live } = state;
  if (chosen.at != null && agent) choose({ tick: agent.tick, nth: agent.nth }, true);
  if (player?.current && player.current !== chosen.scenario) {
    const linked = chosen.scenario == null || !player.names.includes(chosen.scenario);
    return choose({ scenario: player.current, ...(!linked && { agent: null, tree: null, tick: null, nth: null, node: null, place: null }) }, true);
  }
  if (player && player.stops !== stops) {
    const wanted = stops == null ? chosen.agent == null && chosen.tree == null : chosen.tick == null || player.stop?.breakpoint;
    stops = player.stops;
    if (player.stop && wanted) return visitStop(player.stop, true);
  }
  if (chosen.agent == null && chosen.tree == null && agents.rows.length && (player || !live || agents.total === 1)) return choose({ agent: agents.rows[0].id }, true);
  if (chosen.place && agent && !player?.seeking) chosen.place.source ??= agent.source;
  // A view that stands still is linked to by its tick, even while it follows the newest.
  const still = agent && chosen.tick == null && (player ? !isPlaying(player) : !live || state.paused || state.closed || state.stalled);
  // A line of another version of the scripts than the tick's would mean nothing to whoever opens the link.
  const place = agent && (chosen.place?.source ?? agent.source) !== agent.source ? null : chosen.place;
  address.write({ ...chosen, place, ...(still && { tick: agent.tick, nth: agent.nth }) });
}

function emptiness() {
  if (state.stalled) return "Waiting for the game's next tick.";
  if (state.player?.seeking) return "";
  if (chosen.agent == null) return agents.total ? "No agent is present." : "There are no agents yet.";
  return state.closed || !state.live ? `There is no agent ${chosen.agent}: it has been closed, or has not been spawned.` : "";
}

function show() {
  const { player, notice } = state;
  const counting = chosen.agent == null && census?.treeKey === treeKey ? census : null;
  const agent = chosen.agent != null && state.agent?.treeKey === treeKey ? state.agent : null;
  const source = agent?.source ?? state.source;
  document.title = [agent?.label, state.title, "btlua inspector"].filter(Boolean).join(" · ");
  setText($("title"), state.title);
  showMode(...mode(state));
  showProblems([notice.failed && notice, player?.error].filter((problem) => problem?.text), player?.result && player.stop);
  $("outdated").hidden = !player?.outdated;
  render($("outdated"), player?.outdated, () => [html("button", { click: () => order("restart") }, "Restart"), player?.outdated]);
  showErrors(state.failures, ({ agent, tick, nth, node }) => choose({ agent, tick, nth, node, place: null, from: null }));
  output.show(state, chosen.tick == null);
  agents.show(chosen.agent);
  showToolbar(agent, counting);

  const breaks = (player?.breaks ?? []).filter((point) => point.agent === chosen.agent).map((point) => point.path);
  const node = (agent || counting) && tree.nodes.find(({ path }) => path === chosen.node);
  $("sheet").hidden = !agent && !counting;
  $("legend").hidden = $("why-panel").hidden = $("board-panel").hidden = !agent;
  setText($("legend-idle"), agent?.traced ? "not reached" : "not known");
  setText($("empty"), agent || counting ? "" : emptiness());
  tree.show({ statuses: agent?.statuses ?? {}, counts: counting?.counts, chosen: chosen.node, breaks });
  timeline.show(agent, chosen);
  $("caveat").hidden = !agent?.caveat;
  setText($("caveat"), agent?.caveat ?? "");
  showAnswer($("why"), agent?.why, openPlace);
  nodePanel.show({ node, status: node && agent && tree.status(node), agent, place: chosen.place, source, current: state.source, epoch: [notice.serial, player?.take] });
  blackboard.show(agent?.blackboard, state.live && chosen.tick == null);
  showSquad(agent?.squad, chooseAgent);
  showPlot(state.scene, chosen.agent, agent?.blackboard ?? [], (id) => chooseAgent(agents.rows.find((row) => row.id === id) ?? { id }));

  $("break").hidden = !player || !node || !agent;
  $("break").setAttribute("aria-pressed", breaks.includes(chosen.node));
  setText($("break"), breaks.includes(chosen.node) ? "Remove breakpoint" : "Break here");
}

function showToolbar(agent, counting) {
  $("all").setAttribute("aria-pressed", chosen.agent == null);
  $("trees").hidden = !counting;
  if (counting && document.activeElement !== $("trees")) {
    render($("trees"), [counting.trees, tree.name], () => Object.entries(counting.trees).map(([name, count]) =>
      new Option(`${name || "tree"} (${count.toLocaleString()})`, name, false, name === tree.name)));
  }
  setText($("agent-label"), agent?.label ?? "");
  $("agent-label").title = agent?.digest ? "Scripts " + agent.digest : "";
  const standing = !agent || state.player?.result ? "" : state.closed ? "Closed" : state.paused ? "Paused" : "";
  setText($("standing"), standing);
  $("standing").hidden = !standing;
  $("set").hidden = $("agent-orders").hidden = !state.writable || !agent || state.closed || !!state.player?.result;
  setText($("hold"), state.paused ? "Resume agent" : "Pause agent");
}

const wholeCrowd = { agent: null, tick: null, nth: null, from: null, node: null, place: null };
$("all").onclick = () => choose({ ...wholeCrowd, tree: tree.name ?? "" });
$("trees").onchange = () => {
  agents.filter(null);
  choose({ ...wholeCrowd, tree: $("trees").value });
};
$("play").onclick = () => order(isPlaying(state.player) ? "pause" : "play");
$("step").onclick = () => order("step");
$("restart").onclick = () => order("restart");
$("scenario").onchange = () => {
  const name = $("scenario").value;
  order("choose", { name });
  agents.filter(null);
  choose({ ...wholeCrowd, scenario: name, tree: null });
};
$("speed").onchange = () => order("speed", { speed: Number($("speed").value) });
$("break").onclick = () => order("break", { name: chosen.node });
$("hold").onclick = () => order(state.paused ? "release" : "hold");
$("interrupt").onclick = () => order("interrupt");
$("set").onsubmit = (event) => {
  event.preventDefault();
  setText($("set-problem"), "");
  order("set", { name: $("set-key").value, value: $("set-value").value }, (message) => setText($("set-problem"), message));
};
$("theme").onclick = switchTheme;
document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.target.closest("input, select") || event.altKey || event.ctrlKey || event.metaKey) return;
  const frames = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (frames) timeline.nudge(frames * (event.shiftKey ? 10 : 1));
  else if (event.key === " " && state.player && !event.target.closest("button")) $("play").click();
  else return;
  event.preventDefault();
});
window.addEventListener("hashchange", openLink);

// A page that nobody can see stops asking, and the server then stops tracing.
const poll = (load, milliseconds) => setInterval(() => state.live !== false && !document.hidden && load(), milliseconds);
poll(refresh, 100);
poll(agents.refresh, 500);
openLink();
