// Drag and drop, one file at a time, with progress.
import { address, ApiError, csrfToken } from "./api.js";
import { $, count, fieldsOf, html, notify } from "./dom.js";

const panel = $("#upload");
const waiting = [];
let batch = null;
let sender;

/** Post a form that holds a file. */
export function postFile(path, fields, onProgress) {
  return new Promise((resolve, reject) => {
    const form = new FormData();
    for (const [name, value] of Object.entries(fields)) form.append(name, value);
    const request = new XMLHttpRequest(); // fetch does not report an upload's progress
    request.open("POST", address(path));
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
  const options = fieldsOf(panel);
  const running = batch !== null;
  batch ??= { files: 0, bytes: 0, sent: 0, taken: 0, began: performance.now() };
  for (const found of files) {
    waiting.push({ ...found, options });
    batch.files += 1;
    batch.bytes += found.file.size;
  }
  if (running) return;
  $("#uploading").hidden = false;
  $(".remarks", panel).replaceChildren();
  for (let next; (next = waiting.shift()); batch.sent += next.file.size) {
    try {
      const aside = await sender.send(next, (share) => showProgress(batch.sent + share * next.file.size));
      if (aside) remark(next.path, aside);
      else batch.taken += 1;
    } catch (error) {
      remark(next.path, error.message, "error");
    }
  }
  const done = batch;
  batch = null;
  $("progress", panel).value = 1;
  $("[role=status]", panel).textContent = `${sender.verb} ${done.taken} of ${count(done.files, "file")}.`;
  await sender.finish?.(options).catch((error) => remark("The upload", error.message, "error"));
}

async function filesUnder(entry) {
  if (entry.name.startsWith(".")) return [];
  try {
    if (entry.isFile) return [{ file: await new Promise((...settle) => entry.file(...settle)), path: entry.fullPath.slice(1) }];
    const reader = entry.createReader();
    const files = [];
    for (let some; (some = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
      for (const child of some) files.push(...(await filesUnder(child)));
    }
    return files.sort((a, b) => a.path.localeCompare(b.path));
  } catch {
    notify(`${entry.name} could not be read.`, "error");
    return [];
  }
}

const named = (file) => ({ file, path: file.name });

/**
 * Take files that are dropped or chosen. A workflow's sender has:
 *   send({file, path, options}, onProgress)  may resolve to a remark, if the file was not needed
 *   finish(options)                          optional: after the last file
 *   verb                                     for the summary
 */
export function acceptFiles(workflowSender) {
  sender = workflowSender;
  const chooser = $("input[type=file]", panel);
  $("#choose").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    add([...chooser.files].map(named));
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
      return entry?.isDirectory ? filesUnder(entry) : [named(item.getAsFile())];
    });
    add((await Promise.all(found)).flat());
  });
  addEventListener("beforeunload", (event) => batch && event.preventDefault());
}
