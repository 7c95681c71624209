const boards = JSON.parse(byId("data").textContent);

function drawBoard(board) {
  replace("title", board.title);
  replace("scoring", board.scoring);
  drawTable(board);
  drawScatter(board);
  drawBars(board);
  replace("recording", board.recordings.map((recording) => html("option", {}, recording.id)));
  byId("recording").onchange = (event) => drawTimelines(board, board.recordings[event.target.selectedIndex]);
  drawTimelines(board, board.recordings[0]);
}

replace("board", boards.map((board) => html("option", {}, `${board.title}: ${board.scoring}`)));
byId("board").parentElement.hidden = boards.length === 1;
byId("board").onchange = (event) => drawBoard(boards[event.target.selectedIndex]);
byId("theme").onclick = () => {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
};
drawBoard(boards[0]);
