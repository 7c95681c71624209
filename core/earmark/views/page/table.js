function drawTable(board) {
  const columns = [
    { title: "#", value: (row) => row.rank, cell: (row) => [String(row.rank ?? "-")] },
    { title: "System", value: (row) => row.label, cell: systemCell },
    ...board.columns.map(([name, title]) => ({
      title,
      value: (row) => row.values[name],
      cell: (row) => [row.texts[name], name === board.metric ? marginText(row) : ""],
    })),
  ];
  const body = html("tbody");
  const fill = (rows) =>
    body.replaceChildren(...rows.map((row) => html("tr", {}, columns.map(({ cell }) => html("td", {}, cell(row))))));
  const heads = columns.map(({ title, value }) => {
    const head = html("th", { scope: "col" }, html("button", { type: "button" }, title));
    head.onclick = () => {
      const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of heads) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      fill([...board.rows].sort((a, b) => ordering(value(a), value(b), sign)));
    };
    return head;
  });
  fill(board.rows);
  replace("table", html("thead", {}, html("tr", {}, heads)), body);
  replace("notes", board.notes.map((note) => html("p", {}, note)));
}

// What is undefined goes last in either direction.
function ordering(a, b, sign) {
  if (a === null || b === null) return (a === null) - (b === null);
  return sign * (typeof a === "string" ? a.localeCompare(b) : a - b);
}

function systemCell(row) {
  const remark = row.remarks.length ? html("span", { class: "remark" }, ` (${row.remarks.join(", ")})`) : "";
  return [row.label, remark, row.pareto ? " *" : ""];
}

function marginText(row) {
  return row.margin === null ? "" : html("span", { class: "remark margin" }, ` ±${row.margin.toFixed(1)}`);
}
