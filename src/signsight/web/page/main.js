// Take pictures from the user, and keep track of which one is on show.

import { grab, openCamera } from "./camera.js";
import { $, showAlert, showEntry, showTile } from "./display.js";
import { downloadCsv, downloadJson } from "./exports.js";
import * as server from "./server.js";

let entries = [];
let shown = null;
let stream = null;
let frames = 0;
// One picture at a time, so that a hundred dropped files never overload the server.
let queue = Promise.resolve();

function showControls() {
  const started = entries.length > 0 || stream !== null;
  document.body.classList.toggle("started", started);
  $("#workspace").hidden = !started;
  $("#exports").hidden = !entries.length;
  $("#json").disabled = $("#csv").disabled = entries.some(({ view, error }) => !view && !error);
  $("#keep").hidden = !stream;
  $("#choose").hidden = Boolean(stream);
  $("#camera span").textContent = stream ? "Stop camera" : "Use camera";
  for (const entry of entries) entry.tile.ariaCurrent = entry === shown && !stream;
}

function select(entry) {
  for (const track of stream?.getTracks() ?? []) track.stop();
  $("#video").srcObject = stream = null;
  shown = entry;
  showEntry(entry ?? { source: "" });
  showControls();
}

function enqueue(file) {
  const entry = { source: file.name };
  entries.push(entry);
  showTile(entry).onclick = () => select(entry);
  queue = queue.then(async () => {
    if (!entries.includes(entry)) return;
    try {
      entry.view = await server.view(file);
    } catch (error) {
      entry.error = error.message;
    }
    showTile(entry);
    if (entry === shown && !stream) showEntry(entry);
    showControls();
  });
  return entry;
}

function add(files) {
  if (!files.length) return;
  showAlert("");
  select([...files].map(enqueue)[0]);
  scrollTo(0, 0);
}

// The next frame goes out when the last is answered, so the boxes never fall behind.
async function watch() {
  const own = await openCamera();
  select(shown);
  $("#video").srcObject = stream = own;
  own.getVideoTracks()[0].onended = () => select(shown);
  showEntry({ source: "Camera" }, { live: true });
  showControls();
  try {
    await $("#video").play();
    while (stream === own) {
      const pause = new Promise((resume) => setTimeout(resume, 100));
      const frame = !document.hidden && (await grab($("#video")));
      const view = frame && (await server.view(frame));
      if (view && stream === own) showEntry({ source: "Camera", view }, { live: true });
      await pause;
    }
  } catch (error) {
    if (stream !== own) return;
    select(shown);
    throw error;
  }
}

const alerting = (action) => () => {
  showAlert("");
  action().catch((error) => showAlert(error.message));
};

$("#choose").onclick = () => $("#files").click();
$("#files").onchange = ({ target }) => {
  add(target.files);
  target.value = "";
};
$("#camera").onclick = alerting(async () => (stream ? select(shown) : watch()));
$("#keep").onclick = async () => {
  const frame = await grab($("#video"));
  if (frame) shown = enqueue(new File([frame], `camera-${++frames}.jpg`));
  showControls();
};
$("#json").onclick = () => downloadJson(entries);
$("#csv").onclick = () => downloadCsv(entries);
$("#clear").onclick = () => {
  entries = [];
  $("#strip").replaceChildren();
  select(null);
  $("#choose").focus();
};
for (const button of document.querySelectorAll("#samples button")) {
  button.onclick = alerting(async () => add([await server.sample($("img", button).src)]));
}

document.onpaste = (event) => add(event.clipboardData.files);
document.ondragover = (event) => {
  event.preventDefault();
  $("#dropping").hidden = !event.dataTransfer.types.includes("Files");
};
document.ondragleave = () => ($("#dropping").hidden = true);
document.ondrop = (event) => {
  event.preventDefault();
  $("#dropping").hidden = true;
  if (!event.dataTransfer.files.length) showAlert("that is not a file; save the picture, then drop it");
  add(event.dataTransfer.files);
};

server.health.then(
  ({ classes }) => ($("#model").textContent = `Knows ${classes} signs`),
  (error) => showAlert(error.message),
);
