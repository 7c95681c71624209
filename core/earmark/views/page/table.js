function drawTable(board) {
  const columns = [
    { title: "Rank", value: (row) => row.rank, cell: (row) => String(row.rank ?? "-") },
    { title: "System", value: (row) => row.label, cell: describeSystem, style: "name" },
    ...board.columns.map(({ name, title }) => ({
      title,
      value: (row) => row.values[name],
      cell: (row) => [row.texts[name], name === board.metric ? describeMargin(row) : ""],
    })),
  ];
  const body = html("tbody");
  const drawRow = (row) => html("tr", {}, columns.map(({ cell, style }) => html("td", { class: style ?? "" }, cell(row))));
  const heads = columns.map(({ title, value, style }) => {
    const head = html("th", { scope: "col", class: style ?? "" }, html("button", { type: "button" }, title));
    head.onclick = () => {
      const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of heads) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      body.replaceChildren(...[...board.rows].sort((a, b) => order(value(a), value(b), sign)).map(drawRow));
    };
    return head;
  });
  body.replaceChildren(...board.rows.map(drawRow));
  replace("table", html("thead", {}, html("tr", {}, heads)), body);
  replace("glossary", board.columns.map(({ title, about }) => [html("dt", {}, title), html("dd", {}, about)]));
  replace("notes", board.notes.map((note) => html("p", {}, note)));
}

// What is undefined goes last in either direction.
function order(a, b, sign) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return sign * (typeof a === "string" ? a.localeCompare(b) : a - b);
}

function describeSystem(row) {
  const remark = row.remarks.length ? html("span", { class: "remark" }, ` (${row.remarks.join(", ")})`) : "";
  return [row.label, remark, row.pareto ? "\u00a0*" : ""];
}

function describeMargin(row) {
  return row.margin === null ? "" : html("span", { class: "remark margin" }, ` ±${row.margin.toFixed(1)}`);
}

function drawGroups(board, groups) {
  const heads = groups.map(({ value, count }) =>
    html("th", { scope: "col" }, value || "(none)", html("span", { class: "remark" }, ` (${count})`)),
  );
  const drawCell = ({ values, texts }, at) => {
    const best = (board.highest ? Math.max : Math.min)(...values.filter((value) => value !== null));
    return html("td", { class: values[at] === best ? "best" : "" }, texts[at]);
  };
  const rows = board.drawn.map((label, at) =>
    html("tr", {}, html("td", { class: "name" }, label), groups.map((group) => drawCell(group, at))),
  );
  replace("groups", html("thead", {}, html("tr", {}, html("th", { class: "name" }, "System"), heads)), html("tbody", {}, rows));
  const metric = board.columns.find(({ name }) => name === board.metric).title;
  replace("tag-note", `${metric} on each group, with the best in bold. The number of recordings is in brackets.`);
}
