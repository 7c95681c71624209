// Names and labels only ever become text nodes and attribute values, never markup.

const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(3)) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function replace(id, ...children) {
  byId(id).replaceChildren();
  fill(byId(id), {}, children);
}

function showPart(id, shown, part = "section") {
  byId(id).closest(part).hidden = !shown;
}

// The choice is kept with the page's place in the history, so that Back returns to it.
function offerChoice(id, names, draw) {
  const select = byId(id);
  replace(id, names.map((name) => html("option", {}, name)));
  select.selectedIndex = Math.max(0, names.indexOf(history.state?.[id]));
  select.onchange = () => {
    history.replaceState({ ...history.state, [id]: names[select.selectedIndex] }, "");
    draw(select.selectedIndex);
  };
  if (names.length) draw(select.selectedIndex);
}

function clock(seconds, digits = 0) {
  const rounded = Number(seconds.toFixed(digits));
  const minutes = String(Math.floor(rounded / 60) % 60).padStart(2, "0");
  const rest = (rounded % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  return `${Math.floor(rounded / 3600)}:${minutes}:${rest}`;
}
