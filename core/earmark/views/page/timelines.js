const player = byId("audio");
const view = { recording: null, zoom: 1, stopAt: Infinity };
const layerColour = (at) => `--colour:var(--layer-${at % 4})`;
const share = (seconds) => `${(100 * seconds) / view.recording.seconds}%`;
const placed = (start, end) => `left:${share(start)};width:${share(end - start)}`;

function drawTimelines(board, recording) {
  Object.assign(view, { recording, zoom: 1, stopAt: Infinity });
  player.pause();
  player.hidden = !recording?.audio;
  if (!recording) return replace("tracks");
  if (recording.audio) player.src = recording.audio;
  say(recording.audio ? "" : "The audio is not at hand. To play errors, run earmark report --audio DIR.");
  const lanes = (layers) =>
    layers.map((spans, at) =>
      html("div", { class: "lane", style: layerColour(at) }, spans.map((span) => html("i", { style: placed(...span) }))),
    );
  const systems = recording.systems.map((system, at) => {
    const label = board.drawn[at].label;
    return html("div", {}, html("div", { class: "who" }, label), lanes(system.lanes), errorLane(label, system.errors));
  });
  const reference = html("div", {}, html("div", { class: "who" }, "Reference"), lanes(recording.reference));
  replace("tracks", html("div", { class: "lane ruler", id: "ruler" }), reference, systems, html("div", { id: "playhead" }));
  const keys = recording.layers.map((layer, at) => [html("span", { class: "key", style: layerColour(at) }), layer]);
  replace("legend", keys, html("span", { class: "key", style: "--colour:var(--error)" }), "error");
  zoomBy(1);
}

// One tab stop for each system; the arrow keys move among its errors.
function errorLane(label, errors) {
  const buttons = errors.map(([start, end, due, given], at) => {
    const words = `${label}, ${clock(start)} to ${clock(end)}: gave ${given}, the reference has ${due}`;
    const button = html("button", { type: "button", style: placed(start, end), title: words, "aria-label": words });
    button.tabIndex = at ? -1 : 0;
    button.onclick = () => play(start, end, words);
    button.onfocus = () => say(words);
    button.onkeydown = (event) => {
      const next = buttons[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: errors.length - 1 }[event.key]];
      if (!next) return;
      event.preventDefault();
      [button.tabIndex, next.tabIndex] = [-1, 0];
      next.focus();
    };
    return button;
  });
  return html("div", { class: "lane errors", role: "toolbar", "aria-label": `Errors of ${label}` }, buttons);
}

function say(words) {
  byId("status").textContent = words;
}

function play(start, end, words) {
  say(view.recording.audio ? words : `${words}. The audio is not at hand.`);
  if (!view.recording.audio) return;
  player.currentTime = start;
  view.stopAt = Math.max(end, start + 1);
  player.play().catch((error) => {
    if (error.name !== "AbortError") say(`${words}. The audio has moved, or this browser cannot play its format.`);
  });
}

function zoomBy(factor) {
  if (!view.recording) return;
  const frame = byId("timelines");
  const focused = document.activeElement.closest(".errors") && document.activeElement.offsetLeft;
  const centre = (focused || frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth;
  view.zoom = Math.min(Math.max(view.zoom * factor, 1), Math.max(1, view.recording.seconds / 10), 2048);
  byId("tracks").style.width = `${100 * view.zoom}%`;
  frame.scrollLeft = centre * frame.scrollWidth - frame.clientWidth / 2;
  const shown = view.recording.seconds / view.zoom;
  const step = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600].find((size) => shown / size <= 12) ?? shown / 10;
  const ticks = Array.from({ length: Math.ceil(view.recording.seconds / step) }, (_, at) => at * step);
  replace("ruler", ticks.map((seconds) => html("span", { style: `left:${share(seconds)}` }, clock(seconds))));
}

player.ontimeupdate = () => {
  if (view.recording) byId("playhead").style.left = share(player.currentTime);
  if (player.currentTime < view.stopAt) return;
  view.stopAt = Infinity;
  player.pause();
};
byId("zoom-in").onclick = () => zoomBy(2);
byId("zoom-out").onclick = () => zoomBy(0.5);
byId("timelines").onkeydown = (event) => {
  const factor = { "+": 2, "=": 2, "-": 0.5 }[event.key];
  if (factor && !event.ctrlKey && !event.metaKey) zoomBy(factor);
};
