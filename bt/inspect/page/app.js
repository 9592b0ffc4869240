// What the user has chosen, and the loop that asks the server about it.
"use strict";

/** A null `at` follows the newest frame. */
const chosen = { agent: Number(location.hash.slice(1)) || null, at: null, from: null, node: null };
let state = {};
let treeKey = null;
let toastTimer;

const agents = new AgentList(chooseAgent);
const tree = new TreeView((node) => choose({ node }));
const timeline = new Timeline((at, from = null) => choose({ at, from }));
const nodePanel = new NodePanel();
const blackboard = new Blackboard();

const refresh = oneAtATime(async () => {
  await api("state", { ...chosen, tree: treeKey }).then(show, (error) => {
    showMode(error.refused ? "Error" : "Disconnected", "failure");
    if (error.refused) showProblem(error.message);
  });
});

function choose(changes) {
  Object.assign(chosen, changes);
  refresh();
}

function chooseAgent(agent) {
  history.replaceState(null, "", "#" + (agent ?? ""));
  blackboard.seen.clear();
  agents.show(agent);
  choose({ agent, at: null, from: null });
}

async function order(what, details) {
  try {
    await api("order", {}, { do: what, agent: chosen.agent, ...details });
    if (what === "set" && (state.held || state.stalled || (state.player && !isPlaying()))) toast("The new value shows with the agent's next tick.");
  } catch (error) {
    toast(error.message);
  }
  choose(what === "break" || what === "speed" ? {} : { at: null, from: null });
  agents.refresh();
}

function toast(text) {
  setText($("toast"), text);
  $("toast").hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), 5000);
}

function showMode(text, status) {
  setText($("mode"), text);
  $("mode").dataset.status = status;
}

function showProblem(text) {
  setText($("problem"), text);
  $("problem").hidden = !text;
}

const isPlaying = () => !!state.player?.playing && !state.player.result;

function mode({ player, live, stalled, writable }) {
  if (player?.result) return player.result === "passed" ? ["Passed", "success"] : ["Failed", "failure"];
  if (player) return player.playing ? ["Playing", "running"] : [player.hit ? "Paused at a breakpoint" : "Paused", "halted"];
  if (!live) return ["Recording", "idle"];
  return stalled ? ["The game is not ticking", "halted"] : [writable ? "Live" : "Live · read-only", "success"];
}

function showPlayer(player, before) {
  $("player").hidden = !player;
  if (!player) return;
  render($("scenario"), [player.names, player.current], () => (player.names ?? []).map((name) => new Option(name, name, false, name === player.current)));
  render($("play"), isPlaying(), () => (isPlaying() ? [icon("pause"), "Pause"] : [icon("running"), player.result ? "Replay" : "Play"]));
  $("step").disabled = !!player.result;
  if (player.speed !== before?.speed) $("speed").value = player.speed;
  if (before && player.current !== before.current) chooseAgent(null);
  if (before && (player.take !== before.take || player.result !== before.result)) agents.refresh();
  if (player.hit && !before?.hit) {
    chosen.node = player.hit.path;
    chooseAgent(player.hit.agent);
  }
}

function show(next) {
  const before = state;
  const { agent, player, notice } = (state = next);
  document.title = [agent?.label, state.title, "btlua inspector"].filter(Boolean).join(" · ");
  setText($("title"), state.title);
  showMode(...mode(state));
  showPlayer(player, before.player);
  showProblem([...new Set([notice.failed && notice.text, player?.error])].filter(Boolean).join("\n\n"));
  if (notice.failed) $("toast").hidden = true;
  else if (notice.serial !== before.notice?.serial && notice.text) toast(notice.text);

  if (agent?.tree) tree.setTree(agent.tree);
  if (agent) treeKey = agent.treeKey;
  const breaks = (player?.breaks ?? []).filter((point) => point.agent === chosen.agent).map((point) => point.path);
  const node = agent && tree.nodes.find(({ path }) => path === chosen.node);
  $("sheet").hidden = $("legend").hidden = !agent;
  setText($("empty"), agent ? "" : state.stalled ? "Waiting for the game's next tick." : agents.rows.length ? "Choose an agent." : "There are no agents yet.");
  setText($("agent-label"), agent?.label ?? "");
  tree.show(agent?.statuses ?? {}, chosen.node, breaks);
  timeline.show(agent, chosen.at);
  showAnswer($("why"), agent?.why);
  nodePanel.show(node, node && tree.status(node), agent?.reasons, [treeKey, notice.serial, player?.take]);
  blackboard.show(agent?.blackboard ?? [], state.live && chosen.at == null);
  showPlot(state.scene, chosen.agent, agent?.blackboard ?? [], chooseAgent);

  $("break").hidden = !player || !node;
  $("break").setAttribute("aria-pressed", breaks.includes(chosen.node));
  setText($("break"), breaks.includes(chosen.node) ? "Remove breakpoint" : "Break here");
  $("set").hidden = $("agent-orders").hidden = !state.writable || !agent;
  setText($("hold"), state.held ? "Resume agent" : "Pause agent");
}

/** Reads a value as JSON, with nil for null; anything else is a string. */
function typed(text) {
  try {
    return text.trim() === "nil" ? null : JSON.parse(text);
  } catch {
    return text;
  }
}

$("play").onclick = () => order(isPlaying() ? "pause" : "play");
$("step").onclick = () => order("step");
$("restart").onclick = () => order("restart");
$("scenario").onchange = () => order("choose", { name: $("scenario").value });
$("speed").onchange = () => order("speed", { speed: Number($("speed").value) });
$("break").onclick = () => order("break", { name: chosen.node });
$("hold").onclick = () => order(state.held ? "release" : "hold");
$("interrupt").onclick = () => order("interrupt");
$("set").onsubmit = (event) => {
  event.preventDefault();
  order("set", { name: $("set-key").value, value: typed($("set-value").value) });
};
$("theme").onclick = () => {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
};
document.addEventListener("keydown", (event) => {
  if (event.target.closest("input, select") || event.altKey || event.ctrlKey || event.metaKey) return;
  const frames = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (frames) timeline.nudge(frames * (event.shiftKey ? 10 : 1));
  else if (event.key === " " && state.player && !event.target.closest("button")) $("play").click();
  else return;
  event.preventDefault();
});

// A page that nobody can see stops asking, and the server then stops tracing.
const poll = (load, milliseconds) => setInterval(() => state.live !== false && !document.hidden && load(), milliseconds);
poll(refresh, 100);
poll(agents.refresh, 500);
agents.show(chosen.agent);
agents.refresh();
refresh();
