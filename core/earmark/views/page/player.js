const player = byId("audio");
const playing = { source: null, stretch: null, turn: 0 };

function say(words) {
  byId("status").textContent = words;
}

function stop() {
  playing.turn++;
  playing.stretch = null;
  player.pause();
}

function loadAudio(address) {
  player.hidden = false;
  if (player.src.startsWith("blob:")) URL.revokeObjectURL(player.src);
  return new Promise((resolve, reject) => {
    player.onloadedmetadata = resolve;
    player.onerror = reject;
    player.src = address;
  });
}

// A server that takes no range requests allows no seeking, so the whole file is fetched from it first.
async function prepareAudio(address, start, words, turn) {
  if (playing.source !== address) {
    playing.source = null;
    await loadAudio(address);
    playing.source = address;
  }
  if (player.seekable.length && player.seekable.end(player.seekable.length - 1) > start) return;
  say(`${words}. Fetching the audio…`);
  const content = await (await fetch(address)).blob();
  if (turn === playing.turn) await loadAudio(URL.createObjectURL(content));
}

async function play(address, start, end, words) {
  stop();
  const turn = playing.turn;
  say(address ? words : `${words}. To hear it, make the report again with --audio and the audio's folder.`);
  if (!address) return;
  try {
    await prepareAudio(address, start, words, turn);
    if (turn !== playing.turn) return;
    say(words);
    playing.stretch = { start, end: Math.max(end, start + 1) };
    player.currentTime = start;
    await player.play();
  } catch (error) {
    if (turn === playing.turn && error.name !== "AbortError") {
      say(`${words}. The audio has moved, or this browser cannot play its format.`);
    }
  }
}

// Whoever drags the slider elsewhere wants to listen on.
player.onseeking = () => {
  if (playing.stretch && Math.abs(player.currentTime - playing.stretch.start) > 0.1) playing.stretch = null;
};

player.ontimeupdate = () => {
  if (playing.stretch && !player.seeking && player.currentTime >= playing.stretch.end) stop();
  movePlayhead();
};

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") stop();
});
