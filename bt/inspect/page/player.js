// The controls of scenarios, and the one or two words that say how things stand.
"use strict";

const isPlaying = (player) => !!player && (player.playing || player.seeking) && !player.result;

function showPlayer(player, before) {
  $("player").hidden = !player;
  if (!player) return;
  const names = player.names ?? [];
  render($("scenario"), [names, player.current], () => [
    !names.includes(player.current) && html("option", { selected: "", disabled: "" }, player.current + " (renamed or removed)"),
    ...names.map((name) => new Option(name, name, false, name === player.current)),
  ]);
  const playing = isPlaying(player);
  render($("play"), [playing, !player.result], () => (playing ? [icon("pause"), "Pause"] : [icon("running"), player.result ? "Replay" : "Play"]));
  $("step").disabled = !!player.result;
  if (player.speed !== before?.speed) $("speed").value = player.speed;
}

/** Returns the words, and the status whose colour they have. */
function mode({ player, live, stalled, writable, failures, notice }) {
  if (player?.result && (player.outdated || notice.failed)) return [`${player.result === "passed" ? "Passed" : "Failed"} before your edit`, "halted"];
  if (player?.result) return player.result === "passed" ? ["Passed", "success"] : ["Failed", "failure"];
  if (player?.seeking) return ["Going to the link's tick", "running"];
  if (player) return player.playing ? ["Playing", "running"] : [player.stop ? "Paused at a breakpoint" : "Paused", "halted"];
  const errors = failures.reduce((sum, line) => sum + (line.old ? 0 : line.count), 0);
  const troubles = [errors && `${errors.toLocaleString()} error${errors > 1 ? "s" : ""}`, notice.failed && notice.text.startsWith("Reload refused") && "reload refused"].filter(Boolean);
  const [words, status] = !live ? ["Recording", "idle"] : stalled ? ["The game is not ticking", "halted"] : ["Live", "success"];
  return [[words, ...troubles, live && !writable && "read-only"].filter(Boolean).join(" · "), troubles.length ? "failure" : status];
}

function showMode(text, status) {
  setText($("mode"), text);
  $("mode").dataset.status = status;
}
