// Sends forms and files, follows a job, and fits a report into the page. The server decides everything else.
import { forget } from "./drafts.js";

const STOPPED = "queryworth is not answering. If it has stopped, run `queryworth serve` again and open its new link.";
const [HELD_POLL_MS, RETRY_MS] = [300, 1000];

async function ask(url, options) {
  const response = await fetch(url, { headers: { Accept: "application/json" }, ...options }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!answer) throw new Error(STOPPED);
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status, choices: answer.choices });
  return answer;
}

function alarm(message) {
  return Object.assign(document.createElement("p"), { className: "alarm", role: "alert", textContent: message });
}

// A refusal that is a question has a button for each answer, which sends the form again.
function refusal({ message, choices = {} }) {
  const shown = alarm(message);
  for (const [textContent, value] of Object.entries(choices)) {
    shown.append(Object.assign(document.createElement("button"), { name: "sure", value, textContent }));
    shown.classList.add("doubt");
  }
  return shown;
}

// What the next page needs to know of this one: messages to show, and where the keyboard carries on.
const carried = JSON.parse(sessionStorage.getItem("carried") ?? "{}");
sessionStorage.removeItem("carried");
document.querySelector("#notices").append(...(carried.messages ?? []).map(alarm));
if (carried.focus) {
  const result = document.querySelector(carried.focus);
  (result ?? document.querySelector("#content")).focus({ preventScroll: carried.focus === "#content" || !result });
}

// A navigation aborts an earlier one, and whatever is being sent. So the page is left once, when all has been sent.
let [sending, leaving, choosing, onward, stops] = [0, false, false, null, 0];
addEventListener("beforeunload", () => { leaving = true; });
// The browser's Stop button.
window.navigation?.addEventListener("navigateerror", () => { leaving = false; stops += 1; });

function go({ url, messages = [], focus = "#content" }) {
  sessionStorage.setItem("carried", JSON.stringify({ messages, focus }));
  location.assign(url);
  leaving = true;
}

// `work` returns where to go next, if anywhere.
async function send(work) {
  sending += 1;
  leaving = false;
  try {
    const next = await work();
    onward = next ? { ...onward, ...next } : onward;
  } finally {
    sending -= 1;
  }
  if (sending || !onward) return;
  if (!leaving) go(onward);
  onward = null;
}

// A refused form stays as it was typed, with the reason beside its button.
async function submit(form, button) {
  form.ariaBusy = "true";
  const body = new URLSearchParams(new FormData(form, button));
  form.querySelector(".alarm")?.remove();
  try {
    const { go: url } = await ask(form.action, { method: "POST", body });
    forget(form);
    return { url };
  } catch (error) {
    const [toolbar, message] = [form.querySelector(".toolbar"), refusal(error)];
    toolbar ? toolbar.prepend(message) : form.append(message);
    form.ariaBusy = null;
  }
}
document.addEventListener("submit", (event) => {
  if (event.target.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (!event.target.ariaBusy) send(() => submit(event.target, event.submitter));
});
// Its answers are about what was typed then, and Enter would press the first of them.
document.addEventListener("input", ({ target }) => target.name === "page" && target.form.querySelector(".doubt")?.remove());
addEventListener("pageshow", (event) => event.persisted && location.reload());

async function filesIn(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, found] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const inner of batch) if (!inner.name.startsWith(".")) found.push(...(await filesIn(inner)));
  }
  return found;
}

// The names under which a stored file is to be replaced, or null if the user would rather add nothing.
async function toReplace(target, files) {
  const body = new URLSearchParams(files.map((file) => ["file", file.name]));
  const taken = new Set((await ask(`${target}/namesakes`, { method: "POST", body })).taken);
  if (!taken.size) return taken;
  const dialog = document.querySelector(".namesakes");
  dialog.querySelector("strong").textContent = [...taken].slice(0, 8).join(", ") + (taken.size > 8 ? ` and ${taken.size - 8} more` : "");
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return { replace: taken, keep: new Set() }[dialog.returnValue] ?? null;
}

async function upload(zone, files) {
  if (!files.length || zone.ariaBusy) return;
  zone.ariaBusy = "true";
  const [status, messages, limit] = [zone.querySelector("[role=status]"), [], Number(zone.dataset.limit)];
  let [next, target] = [location.pathname, zone.dataset.target];
  const replaced = target && zone.matches(".drop")
    ? await toReplace(target, files).catch((error) => { status.textContent = error.message; })
    : new Set();
  if (!replaced) {
    zone.ariaBusy = null;
    return;
  }
  for (const [at, file] of files.entries()) {
    status.textContent = `Adding ${file.name} (${at + 1} of ${files.length})…`;
    try {
      // The server refuses it too, but a browser reports an answer that comes in mid-upload as a lost connection.
      if (file.size > limit) throw new Error(`${file.name} is past the limit of ${limit / 2 ** 20} MB. Export less at once, or zip it.`);
      if (!target) {
        next = (await ask(zone.dataset.create, { method: "POST" })).go;
        target = new URL("shelves/files", new URL(next, location)).pathname;
      }
      // Of two new files with one name, only the first replaces.
      const how = { replacing: replaced.delete(file.name), file: file.name, among: files.length };
      await ask(`${target}?${new URLSearchParams(how)}`, { method: "PUT", body: file });
    } catch (error) {
      messages.push(error.message);
    }
  }
  if (!messages.includes(STOPPED)) return { url: next, messages };
  status.textContent = STOPPED;
  zone.ariaBusy = null;
}

const zone = document.querySelector(".drop, .logo-field");
if (zone) {
  const input = zone.querySelector("input");
  zone.querySelector("button").addEventListener("click", () => { choosing = true; input.click(); });
  input.addEventListener("cancel", () => { choosing = false; });
  input.addEventListener("change", () => {
    const files = [...input.files];
    // Emptied, or choosing the same file again would be no change.
    [choosing, input.value] = [false, ""];
    send(() => upload(zone, files));
  });
  // The whole window takes a drop, since a near miss would open the file in place of the page.
  addEventListener("dragover", (event) => { event.preventDefault(); zone.classList.add("over"); });
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => (item.webkitGetAsEntry() ? filesIn(item.webkitGetAsEntry()) : [item.getAsFile()]));
    send(async () => upload(zone, (await Promise.all(found)).flat()));
  });
}

async function follow(panel) {
  const [status, stopsBefore] = [panel.querySelector("[role=status]"), stops];
  try {
    const job = await ask(panel.dataset.progress);
    panel.querySelector(":scope > .alarm")?.remove();
    // A job's end must not reload the page over what the user has begun, such as the Cancel that ended it.
    if (job.state === "running" || choosing || sending || leaving) {
      if (status.textContent !== job.step) status.textContent = job.step;
      panel.querySelector("progress").value = job.done;
      // The server paces its answers while the job runs.
      return setTimeout(follow, job.state === "running" ? 0 : HELD_POLL_MS, panel);
    }
    const typing = document.activeElement.matches("[id^=field-]") && `#${document.activeElement.id}`;
    go({ url: location.pathname, messages: carried.messages, focus: typing || (job.state === "done" ? "#result" : "#content") });
  } catch (error) {
    // Leaving and Stop both drop the page's requests, which says nothing of the server.
    if (leaving || stops > stopsBefore) return setTimeout(follow, HELD_POLL_MS, panel);
    // The project has been deleted, as its page will say.
    if (error.status === 404) return go({ url: location.pathname });
    if (!panel.querySelector(":scope > .alarm")) panel.append(alarm(`${error.message} This page keeps trying.`));
    setTimeout(follow, RETRY_MS, panel);
  }
}
document.querySelectorAll("[data-progress]").forEach(follow);

// As tall as its report, so that the page has one scroll bar.
for (const frame of document.querySelectorAll(".report")) {
  const fit = () => {
    const body = frame.contentDocument.body;
    if (frame.contentDocument.URL === "about:blank" || !body) return;
    new ResizeObserver(() => { frame.style.height = `${Math.ceil(body.getBoundingClientRect().height)}px`; }).observe(body);
    // No other site can be shown in the frame, so a brief's link to its page opens beside this one.
    body.addEventListener("click", ({ target }) => {
      const link = target.closest("a[href]");
      if (link && link.origin !== location.origin) link.target = "_blank";
    });
  };
  frame.addEventListener("load", fit);
  fit();
}

document.querySelector("[data-all]")?.addEventListener("change", ({ target }) => {
  for (const box of target.form.querySelectorAll("[name=keyword]")) box.checked = target.checked;
});

function closeMenus(event) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (event.key === "Escape") menu.querySelector("summary").focus();
    if (event.key === "Escape" || (!event.key && !menu.contains(event.target))) menu.open = false;
  }
}
for (const name of ["keydown", "click", "focusin"]) document.addEventListener(name, closeMenus);
