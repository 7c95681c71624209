const CLASS_NAMES = new Map([
  ["mu", "Music (mu)"],
  ["sm", "Speech over music (sm)"],
  ["sp", "Clean speech (sp)"],
  ["sn", "Speech over noise (sn)"],
]);

function drawScatter(board) {
  const error = (row) => row.values[board.metric];
  const rows = board.rows.filter((row) => row.rank && row.values.xrt > 0).sort((a, b) => error(b) - error(a));
  if (!rows.length) return replace("scatter", html("p", {}, "No run on this board was timed."));
  const [width, height, left, right, top, bottom] = [1000, 380, 50, 740, 15, 335];
  const logs = rows.map((row) => Math.log10(row.values.xrt));
  const [low, high] = [Math.min(...logs) - 0.35, Math.max(...logs) + 0.35];
  const most = Math.max(1, ...rows.map((row) => error(row) + (row.margin ?? 0)));
  const step = [0.2, 0.5, 1, 2, 5, 10, 20, 50, 100].find((size) => most / size <= 6) ?? most / 5;
  const ceiling = Math.ceil(most / step) * step;
  const x = (xrt) => left + ((Math.log10(xrt) - low) / (high - low)) * (right - left);
  const y = (value) => bottom - (Math.max(value, 0) / ceiling) * (bottom - top);
  const line = (kind, x1, y1, x2, y2) => svg("line", { class: kind, x1, y1, x2, y2 });
  const text = (across, down, words, anchor, kind = "") =>
    svg("text", { x: across, y: down, "text-anchor": anchor, class: kind }, words);

  const marks = [text((left + right) / 2, height - 5, "xRT: CPU seconds for a second of audio (log scale)", "middle")];
  marks.push(svg("text", { transform: `translate(12 ${bottom / 2}) rotate(-90)`, "text-anchor": "middle" }, "Error %"));
  for (let value = 0; value <= ceiling + step / 2; value += step) {
    marks.push(line("grid", left, y(value), right, y(value)), text(left - 6, y(value) + 4, String(+value.toFixed(1)), "end"));
  }
  for (let power = Math.floor(low); power <= high; power++) {
    for (const xrt of (high - low > 3 ? [1] : [1, 2, 5]).map((digit) => Number(`${digit}e${power}`))) {
      if (x(xrt) < left || x(xrt) > right) continue;
      marks.push(line("grid", x(xrt), top, x(xrt), bottom), text(x(xrt), bottom + 16, String(xrt), "middle"));
    }
  }
  const front = rows.filter((row) => row.pareto);
  const path = front.map((row, at) => `${at ? "H" : "M"}${x(row.values.xrt)}${at ? "V" : " "}${y(error(row))}`);
  marks.push(svg("path", { class: "front", d: path.join("") }));

  // Names stand in a column on the right, in the order of their points, so that none covers another.
  const named = rows.length <= 20 ? rows : front.slice(0, 20);
  let below = 0;
  for (const row of rows) {
    const [across, down, margin] = [x(row.values.xrt), y(error(row)), row.margin ?? 0];
    if (named.includes(row)) {
      below = Math.min(Math.max(down, below + 15), bottom - 15 * (named.length - 1 - named.indexOf(row)));
      const leader = { d: `M${across} ${down}H${right}L${right + 20} ${below}`, fill: "none", "stroke-dasharray": "1 3" };
      marks.push(svg("path", { class: "whisker", ...leader }), text(right + 24, below + 4, row.label, "start", "name"));
    }
    const tip = svg("title", {}, `${row.label}: ${row.texts[board.metric]} %, xRT ${row.texts.xrt}`);
    marks.push(line("whisker", across, y(error(row) - margin), across, y(error(row) + margin)));
    marks.push(svg("circle", { cx: across, cy: down, r: 5, class: row.pareto ? "on" : "" }, tip));
  }
  const label = `Error against xRT. On the Pareto front: ${front.map((row) => row.label).join(", ")}`;
  replace("scatter", svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label }, marks));
}

function drawBars(board) {
  const classes = Object.entries(board.drawn[0]?.classes ?? {}).filter(([, own]) => own.reference_seconds > 0);
  const most = Math.max(1, ...classes.flatMap(([name]) => board.drawn.map((system) => system.classes[name].error)));
  const bar = (system, name) => {
    const own = system.classes[name];
    const part = (seconds) => html("i", { style: `width:${(1e4 * seconds) / own.reference_seconds / most - 0.01}%` });
    const length = html("span", {}, part(own.miss_seconds), part(own.false_alarm_seconds));
    const who = html("span", { title: system.label }, system.label);
    return html("div", { class: "bar" }, who, length, html("span", {}, own.error.toFixed(1)));
  };
  const panel = ([name]) =>
    html("div", {}, html("h3", {}, CLASS_NAMES.get(name) ?? name), board.drawn.map((system) => bar(system, name)));
  replace("bars", classes.map(panel));
  const cut = board.rows.filter((row) => row.rank).length > board.drawn.length;
  const limit = cut ? `. Bars and timelines show the best ${board.drawn.length}; --system picks others.` : "";
  replace("drawn", html("span", { class: "key" }), "miss", html("span", { class: "key added" }), "false alarm", limit);
}
