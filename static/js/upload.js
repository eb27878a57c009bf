// Drag and drop, one file at a time, with progress.
import { address, ApiError, csrfToken } from "./api.js";
import { $, count, html, notify } from "./dom.js";
import { refresh } from "./live.js";

const panel = $("#upload");
const chooser = $("input[type=file]", panel);
const waiting = [];
let batch = null;

function send({ file, fields }, onProgress) {
  return new Promise((resolve, reject) => {
    const form = new FormData();
    for (const [name, value] of fields) form.append(name, value);
    form.append("file", file);
    const request = new XMLHttpRequest(); // fetch does not report an upload's progress
    request.open("POST", address(panel.dataset.to));
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => {
      if (request.status >= 200 && request.status < 300) resolve(request.response);
      else reject(new ApiError(request.status, request.response));
    };
    request.send(form);
  });
}

function showProgress(bytes) {
  const share = bytes / (batch.bytes || 1);
  const seconds = ((performance.now() - batch.began) / 1000) * (1 / share - 1);
  const left = seconds > 90 ? `${Math.round(seconds / 60)} min` : `${Math.ceil(seconds)} s`;
  const time = seconds > 1 && Number.isFinite(seconds) ? `, about ${left} left` : "";
  $("progress", panel).value = share;
  $("[role=status]", panel).textContent = `Uploading ${batch.files - waiting.length} of ${batch.files}${time}`;
}

function remark(name, text, kind = "") {
  $(".remarks", panel).append(html("li", { class: kind }, `${name}: ${text}`));
}

async function add(files) {
  if (!files.length) return;
  const fields = [...panel.querySelectorAll("[name]")].map(({ name, value }) => [name, value]);
  const running = batch !== null;
  batch ??= { files: 0, bytes: 0, sent: 0, added: 0, began: performance.now() };
  for (const file of files) {
    waiting.push({ file, fields });
    batch.files += 1;
    batch.bytes += file.size;
  }
  if (running) return;
  $("#uploading").hidden = false;
  $(".remarks", panel).replaceChildren();
  for (let next; (next = waiting.shift()); batch.sent += next.file.size) {
    const { name, size } = next.file;
    try {
      const { outcome } = await send(next, (share) => showProgress(batch.sent + share * size));
      if (outcome === "added") batch.added += 1;
      else remark(name, "already in this project.");
      refresh();
    } catch (error) {
      remark(name, error.message, "error");
    }
  }
  $("progress", panel).value = 1;
  $("[role=status]", panel).textContent = `Added ${batch.added} of ${count(batch.files, "file")}.`;
  batch = null;
}

async function filesUnder(entry) {
  if (entry.name.startsWith(".")) return [];
  try {
    if (entry.isFile) return [await new Promise((...settle) => entry.file(...settle))];
    const reader = entry.createReader();
    const files = [];
    for (let some; (some = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
      for (const child of some) files.push(...(await filesUnder(child)));
    }
    return files.sort((a, b) => a.name.localeCompare(b.name));
  } catch {
    notify(`${entry.name} could not be read.`, "error");
    return [];
  }
}

$("#choose").addEventListener("click", () => chooser.click());
chooser.addEventListener("change", () => {
  add([...chooser.files]);
  chooser.value = "";
});
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  const dropped = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const found = dropped.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesUnder(entry) : [item.getAsFile()];
  });
  add((await Promise.all(found)).flat());
});
addEventListener("beforeunload", (event) => batch && event.preventDefault());
