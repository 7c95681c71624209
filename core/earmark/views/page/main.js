async function readBoards() {
  const bytes = Uint8Array.from(atob(byId("data").textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function drawCharts(board, id, kinds, part) {
  const charts = board.charts.filter(({ kind }) => kinds.includes(kind));
  charts.sort((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
  replace(id, charts.map((chart) => new DOMParser().parseFromString(chart.svg, "image/svg+xml").documentElement));
  showPart(id, charts.length, part);
}

function drawBoard(board) {
  replace("title", board.title);
  replace("about", board.about.join(" "));
  drawTable(board);
  drawCharts(board, "scatter", ["speed"]);
  drawCharts(board, "bars", ["layer"]);
  drawCharts(board, "classes", ["class"], "details");
  drawCharts(board, "curves", ["det", "precision-recall"]);
  showPart("tag", board.tags.length);
  showPart("system", board.drawn.length);
  showPart("recording", board.drawn.length);
  offerChoice("tag", board.tags.map(([tag]) => tag), (at) => drawGroups(board, board.tags[at][1]));
  offerChoice("system", board.drawn, (at) => drawLongest(board, at));
  offerChoice("recording", board.recordings.map(({ id }) => id), (at) => drawTimelines(board, board.recordings[at]));
}

byId("theme").onclick = () => {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
};

readBoards().then((boards) => {
  showPart("board", boards.length > 1, "label");
  offerChoice("board", boards.map(({ title, scoring }) => `${title}: ${scoring}`), (at) => drawBoard(boards[at]));
  document.querySelector("main").removeAttribute("aria-busy");
});
