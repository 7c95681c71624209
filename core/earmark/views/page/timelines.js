const TICK_PIXELS = 70;
const TICK_SECONDS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600];
const view = { recording: null, zoom: 1, chosen: null };
const colourOf = (layer) => `--colour:var(--series-${[0, 1, 2, 3, 5, 6, 7][layer % 7]})`;
const share = (seconds) => `${(100 * seconds) / view.recording.seconds}%`;

function drawTimelines(board, recording) {
  stop();
  say("");
  player.hidden = true;
  Object.assign(view, { recording, zoom: 1, chosen: null });
  const drawTrack = (name, ...lanes) => html("div", {}, html("div", { class: "who" }, name), lanes);
  const systems = recording.systems.map(({ lanes, scores }, system) => {
    const drawn = lanes.map((steps, layer) => [drawLane(steps, layer), scores ? drawScores(scores[layer], layer) : []]);
    return drawTrack(board.drawn[system], ...drawn, drawErrors(board, system));
  });
  const reference = drawTrack("Reference", recording.reference.map(drawLane));
  replace("tracks", html("div", { class: "lane ruler", id: "ruler" }), reference, systems, html("div", { id: "playhead" }));
  const drawKey = (style, name) => [html("span", { class: "key", style }), name];
  const keys = recording.layers.map((layer, at) => drawKey(colourOf(at), nameLayer(board, layer)));
  replace("legend", keys, drawKey("--colour:var(--error)", "error"));
  replace("focused");
  zoomBy(1);
  movePlayhead();
}

function drawShape(kind, layer, width, height, outline) {
  const frame = { class: kind, style: colourOf(layer), viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none" };
  return svg("svg", frame, svg("path", { d: outline }));
}

function drawLane(steps, layer) {
  const outline = unpackEdges(steps).map((time, at) => (at % 2 ? `H${time}V0Z` : `M${time} 0V1`));
  return drawShape("lane", layer, view.recording.seconds, 1, outline.join(""));
}

function drawScores(digits, layer) {
  const outline = [...digits].map((digit, at) => `V${9 - digit}H${at + 1}`);
  return drawShape("lane score", layer, digits.length, 9, `M0 9${outline.join("")}V9Z`);
}

// One tab stop for each system; the arrow keys move among its errors.
function drawErrors(board, system) {
  const buttons = findErrors(view.recording, system).map((error, at, errors) => {
    const words = `${board.drawn[system]} ${describeError(board, error)}`;
    const style = `left:${share(error.start)};width:${share(error.end - error.start)}`;
    const button = html("button", { type: "button", style, title: words, "aria-label": words, "data-at": `${system} ${error.start}` });
    button.tabIndex = at ? -1 : 0;
    button.onclick = () => chooseError(board, error);
    button.onfocus = () => replace("focused", words);
    button.onkeydown = (event) => {
      const next = buttons[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: errors.length - 1 }[event.key]];
      if (!next) return;
      event.preventDefault();
      [button.tabIndex, next.tabIndex] = [-1, 0];
      next.focus();
    };
    return button;
  });
  return html("div", { class: "lane errors", role: "toolbar", "aria-label": `Errors of ${board.drawn[system]}` }, buttons);
}

function chooseError(board, error) {
  view.chosen?.classList.remove("chosen");
  view.chosen = document.querySelector(`[data-at="${error.system} ${error.start}"]`);
  view.chosen.classList.add("chosen");
  play(error.recording.audio, error.start, error.end, `${board.drawn[error.system]} ${describeError(board, error)}`);
}

// The focused error stays in the middle, or else the one that was played, or else what is there now.
function zoomBy(factor) {
  if (!view.recording) return;
  const frame = byId("timelines");
  const error = document.activeElement.closest(".errors button") ?? view.chosen;
  const middle = error ? error.offsetLeft + error.offsetWidth / 2 : frame.scrollLeft + frame.clientWidth / 2;
  const centre = middle / byId("tracks").offsetWidth;
  view.zoom = Math.min(Math.max(view.zoom * factor, 1), Math.max(1, view.recording.seconds / 10), 1024);
  byId("tracks").style.width = `${100 * view.zoom}%`;
  frame.scrollLeft = centre * byId("tracks").offsetWidth - frame.clientWidth / 2;
  drawRuler();
}

function drawRuler() {
  if (!view.recording) return;
  const least = (TICK_PIXELS * view.recording.seconds) / (byId("tracks").offsetWidth || 1000);
  const step = TICK_SECONDS.find((seconds) => seconds >= least) ?? least;
  const ticks = Array.from({ length: Math.ceil(view.recording.seconds / step) }, (_, at) => at * step);
  replace("ruler", ticks.map((time) => html("span", { style: `left:${share(time)}` }, clock(time))));
}

function movePlayhead() {
  byId("playhead").hidden = player.hidden;
  byId("playhead").style.left = share(player.currentTime);
}

byId("zoom-in").onclick = () => zoomBy(2);
byId("zoom-out").onclick = () => zoomBy(0.5);
byId("timelines").onkeydown = (event) => {
  const factor = { "+": 2, "=": 2, "-": 0.5 }[event.key];
  if (factor && !event.ctrlKey && !event.metaKey) zoomBy(factor);
};
addEventListener("resize", drawRuler);
