// What was typed into a form and not yet sent outlasts the page, which adding a file or a job's end loads again.
const TYPED = "textarea[name], select[name], input[name]:not([type=hidden])";
const forms = new Set(document.querySelectorAll("form[data-draft]"));

const place = (form) => `draft ${form.action}`;
const isBox = (control) => control.type === "checkbox";
const key = (control) => (isBox(control) ? `${control.name}=${control.value}` : control.name);
const held = (control) => (isBox(control) ? control.checked : control.value);
// The stored value that the typing began from, by which the server tells it from changes made elsewhere.
const origin = (control) => control.form.elements[`was.${control.name}`];

function drawn(control) {
  if (!control.options) return isBox(control) ? control.defaultChecked : control.defaultValue;
  return ([...control.options].find((option) => option.defaultSelected) ?? control.options[0])?.value ?? "";
}

function keep(form) {
  const changed = [...form.querySelectorAll(TYPED)].filter((control) => held(control) !== drawn(control));
  const draft = changed.map((control) => [key(control), { typed: held(control), was: origin(control)?.value }]);
  sessionStorage.setItem(place(form), JSON.stringify(Object.fromEntries(draft)));
}

function restore(form) {
  const draft = JSON.parse(sessionStorage.getItem(place(form)) ?? "{}");
  let restored = false;
  for (const control of form.querySelectorAll(TYPED)) {
    const { typed = drawn(control), was } = draft[key(control)] ?? {};
    const offered = !control.options || [...control.options].some((option) => option.value === typed);
    // What was typed before this script ran is newer.
    if (typed === drawn(control) || held(control) !== drawn(control) || !offered) continue;
    control[isBox(control) ? "checked" : "value"] = typed;
    if (origin(control)) origin(control).value = was;
    restored = true;
  }
  if (!restored) return;
  const note = Object.assign(document.createElement("p"), { className: "draft", textContent: "What you typed earlier is here, not yet saved. " });
  const discard = Object.assign(document.createElement("button"), { type: "button", className: "link", textContent: "Discard it" });
  discard.addEventListener("click", () => { forget(form); location.reload(); });
  note.append(discard);
  form.prepend(note);
  form.closest("details")?.setAttribute("open", "");
}

export function forget(form) {
  if (forms.delete(form)) sessionStorage.removeItem(place(form));
}

forms.forEach(restore);
addEventListener("pagehide", () => forms.forEach(keep));
