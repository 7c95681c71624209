const LISTED_ERRORS = 10;

// Times are packed as steps, in hundredths of a second, from each start or end to the next.
function unpackEdges(steps) {
  let time = 0;
  return steps.map((step) => (time += step) / 100);
}

// The scored stretches in which a system's lanes differ from the reference's.
function findErrors(recording, system) {
  const count = recording.layers.length;
  const lanes = [...recording.reference, ...recording.systems[system].lanes, recording.scored];
  const changes = lanes.flatMap((steps, lane) => unpackEdges(steps).map((time) => [time, lane]));
  changes.sort((a, b) => a[0] - b[0]);
  const on = lanes.map(() => false);
  const errors = [];
  changes.forEach(([start, lane], at) => {
    on[lane] = !on[lane];
    const end = changes[at + 1]?.[0];
    if (!(end > start && on.at(-1))) return;
    const missed = recording.layers.filter((_, layer) => on[layer] && !on[count + layer]);
    const added = recording.layers.filter((_, layer) => !on[layer] && on[count + layer]);
    if (missed.length || added.length) errors.push({ recording, system, start, end, missed, added });
  });
  return errors;
}

const nameLayer = (board, layer) => (Object.hasOwn(board.names, layer) ? board.names[layer] : layer);

function describeError(board, { start, end, missed, added }) {
  const list = (layers) => layers.map((layer) => nameLayer(board, layer)).join(" and ");
  let what = `took ${list(missed)} for ${list(added)}`;
  if (!added.length) what = `missed ${list(missed)}`;
  if (!missed.length) what = `heard ${list(added)} that the reference does not have`;
  return `${what}, for ${(end - start).toFixed(end - start < 1 ? 2 : 1)} s from ${clock(start, 1)}`;
}

function drawLongest(board, system) {
  const errors = board.recordings.flatMap((recording) => findErrors(recording, system));
  errors.sort((a, b) => b.end - b.start - (a.end - a.start));
  const items = errors.slice(0, LISTED_ERRORS).map((error) => {
    const button = html("button", { type: "button" }, `${error.recording.id}: ${describeError(board, error)}`);
    button.onclick = () => {
      byId("recording").selectedIndex = board.recordings.indexOf(error.recording);
      byId("recording").onchange();
      chooseError(board, error);
    };
    return html("li", {}, button);
  });
  replace("longest", items.length ? items : html("p", {}, "It made no error."));
}
