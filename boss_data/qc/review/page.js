const SCALES = ["naturalness", "coherence"];
const LABELS = ["Bad", "Poor", "Fair", "Good", "Excellent"];
const HEARD_SHARE = 0.8; // the rest is mostly the silence at a clip's end

const $ = (selector) => document.querySelector(selector);
const audio = $("audio");
const query = new URLSearchParams(location.search);
const listener = query.get("listener");
const config = query.get("config") ?? "";

const drafts = new Map(); // clips left with one score or only a comment, by their hash
let turn = null;
let scale = SCALES[0];
let heard = false;
let busy = false;

async function ask(path, options) {
  const reply = await fetch(path, options).catch(() => {
    throw new Error("boss-data review has stopped. Start it again, and open the new address.");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply;
}

function complain(message) {
  $("#problem").textContent = message;
  $("#problem").hidden = !message;
}

// Keys pressed while a clip is being saved or fetched are dropped, so that none lands on a clip not yet heard.
async function act(action) {
  if (busy) return;
  busy = true;
  try {
    complain("");
    await action();
  } catch (error) {
    complain(error.message);
  } finally {
    busy = false;
  }
}

const isRated = (clip) => SCALES.every((name) => clip[name]);

async function show(position) {
  const wanted = new URLSearchParams({ listener, config, ...(position === undefined ? {} : { position }) });
  const next = await (await ask(`turn?${wanted}`)).json();
  const sound = next.clip && (await (await ask(`audio/${next.clip.audio_sha256}`)).blob());
  turn = next;
  const { clip } = turn;
  if (clip && !isRated(clip)) Object.assign(clip, drafts.get(clip.audio_sha256));
  $("#review").hidden = false;
  $("#clip").hidden = !clip;
  $("#done").hidden = Boolean(clip);
  $("#back").disabled = turn.position === 0;
  $("#skip").disabled = !clip;
  Object.assign($("progress"), { max: turn.total, value: turn.rated });
  $("#progress").textContent = `${turn.rated} of ${turn.total} rated`;
  audio.pause();
  $("#place").textContent = clip ? `Clip ${turn.position + 1} · ${clip.config}` : "";
  if (!clip) return;

  Object.assign($("#text"), { textContent: clip.text, lang: clip.language });
  const meaning = clip.text_mandarin === clip.text ? null : clip.text_mandarin;
  $("#meaning").textContent = meaning ? `In Mandarin: ${meaning}` : "";
  $("#comment").value = clip.comment ?? "";
  [scale, heard] = [SCALES[0], isRated(clip)];
  paint();
  URL.revokeObjectURL(audio.src);
  audio.src = URL.createObjectURL(sound);
  audio.play().catch(() => {}); // a browser plays nothing until the first key or click
}

function paint() {
  for (const name of SCALES) {
    $(`#${name}`).classList.toggle("active", name === scale);
    $(`#${name}`).querySelectorAll("button").forEach((button, index) => {
      button.setAttribute("aria-pressed", turn.clip[name] === index + 1);
    });
  }
}

async function save() {
  const { audio_sha256, naturalness, coherence } = turn.clip;
  const comment = $("#comment").value;
  const body = JSON.stringify({ listener, audio_sha256, naturalness, coherence, comment });
  await ask("ratings", { method: "POST", headers: { "Content-Type": "application/json" }, body }).catch((error) => {
    throw new Error(`This rating was not saved. ${error.message}`);
  });
  turn.clip.comment = comment;
}

async function score(name, value) {
  if (!turn?.clip) return;
  if (!heard) throw new Error("Hear the clip to its end first. Space plays it.");
  const wasRated = isRated(turn.clip);
  turn.clip[name] = value;
  scale = SCALES.find((other) => other !== name);
  paint();
  if (!isRated(turn.clip)) return;
  await save();
  if (!wasRated || name === SCALES.at(-1)) await show(turn.position + 1);
}

async function keepComment() {
  if (turn?.clip && isRated(turn.clip) && $("#comment").value !== turn.clip.comment) await save();
}

async function move(step) {
  if (!turn || turn.position + step < 0) return;
  await keepComment();
  const left = turn.clip && { ...turn.clip, comment: $("#comment").value };
  const unfinished = left && !isRated(left) && (left.comment || SCALES.some((name) => left[name]));
  if (unfinished) drafts.set(left.audio_sha256, left);
  await show(turn.position + step);
  if (unfinished) complain("The clip that you left is not saved, for it lacks a score. Go back to finish it.");
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !turn) return;
  if (event.target === $("#comment")) {
    if (event.key === "Enter" || event.key === "Escape") event.target.blur();
    return;
  }
  const choose = (name) => () => turn.clip && ((scale = name), paint());
  // By the key's place too, for some layouts and input methods need Shift for a digit.
  const digit = /^[1-5]$/.test(event.key) ? event.key : /^Digit([1-5])$/.exec(event.code)?.[1];
  const action = digit
    ? () => act(() => score(scale, Number(digit)))
    : {
        " ": () => turn.clip && (audio.paused ? audio.play() : audio.pause()),
        c: () => $("#comment").focus(),
        arrowup: choose(SCALES[0]),
        arrowdown: choose(SCALES[1]),
        arrowleft: () => act(() => move(-1)),
        arrowright: () => act(() => move(1)),
      }[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action();
}

for (const name of SCALES) {
  LABELS.forEach((label, index) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: `${index + 1} ${label}` });
    button.addEventListener("click", () => act(() => score(name, index + 1)));
    $(`#${name}`).append(button);
  });
}
audio.addEventListener("timeupdate", () => {
  if (!heard && audio.currentTime >= HEARD_SHARE * audio.duration) {
    heard = true;
    complain("");
  }
});
audio.addEventListener("focus", () => audio.blur()); // its own keys would undo ours
$("#comment").addEventListener("change", () => keepComment().catch((error) => complain(error.message)));
$("#back").addEventListener("click", () => act(() => move(-1)));
$("#skip").addEventListener("click", () => act(() => move(1)));
document.addEventListener("keydown", onKey);

act(async () => {
  const dataset = await (await ask("dataset")).json();
  $("#dataset").textContent = `· ${dataset.name}`;
  if (listener) {
    $("#name").textContent = listener;
    $("#who").hidden = false;
    return show();
  }
  $("select").append(...dataset.configs.map((name) => new Option(name, name, false, name === config)));
  $("#welcome").hidden = false;
  $("#welcome input").focus();
});
