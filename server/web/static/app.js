// Conveniences only: every page works without this script.
"use strict";

const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const announce = (text) => ($("#announcer").textContent = text);
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";

// tellZone reports whether the server has newly learnt the zone.
function tellZone() {
  const cookie = `shorten_zone=${zone}`;
  const told = () => document.cookie.split("; ").includes(cookie);
  if (told()) return false;
  document.cookie = `${cookie}; path=${document.body.dataset.base || "/"}; max-age=31536000; samesite=lax`;
  return told();
}

function useZone() {
  $("[data-sign-in]")?.addEventListener("submit", tellZone);
  if ("signedIn" in document.body.dataset && tellZone() && $("[data-zoned]")) location.reload();
  // Times that are filled in already stay in the zone that the form names.
  if ($("#zone-name") && $$("[type=datetime-local]").every((input) => !input.defaultValue)) {
    $("#zone-name").textContent = $("[name=zone]").value = zone;
  }
}

// A reload then neither sends a form again nor repeats a notice.
function tidyAddress() {
  const address = new URL(location);
  address.searchParams.delete("done");
  address.searchParams.delete("resumed");
  history.replaceState(null, "", address);
}

async function copy(button) {
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
  } catch {
    // Plain HTTP has no clipboard API.
    const fill = (event) => {
      event.clipboardData.setData("text/plain", button.dataset.copy);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    if (!copied) return void prompt("Copy this:", button.dataset.copy);
  }
  button.classList.add("copied");
  announce("Copied");
  setTimeout(() => {
    button.classList.remove("copied");
    announce("");
  }, 1800);
}

function searchAsTyped(form) {
  let timer, pending;
  async function search() {
    const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    const address = `${form.action}?${query}`;
    try {
      const response = await fetch(address, { signal: pending.signal });
      const results = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("#results");
      if (!results) return location.assign(address);
      $("#results").replaceWith(results);
      history.replaceState(null, "", address);
      announce(results.dataset.summary);
    } catch (error) {
      if (error.name !== "AbortError") location.assign(address);
    }
  }
  form.addEventListener("input", () => {
    clearTimeout(timer);
    pending?.abort();
    pending = new AbortController();
    timer = setTimeout(search, 150);
  });
}

function countTicked(event) {
  const boxes = $$("[name=link]");
  if (event?.target.id === "all") boxes.forEach((box) => (box.checked = event.target.checked));
  if (!$("#all")) return;
  const ticked = boxes.filter((box) => box.checked).length;
  $("#all").checked = ticked === boxes.length;
  $("#all").indeterminate = ticked > 0 && ticked < boxes.length;
  $("#ticked").textContent = `${ticked} selected`;
}

function nameCountries() {
  const names = new Intl.DisplayNames("en", { type: "region" });
  for (const cell of $$("[data-country]")) {
    if (/^[A-Z]{2}$/.test(cell.dataset.country)) cell.textContent = names.of(cell.dataset.country);
  }
}

let tagsInUse;

// suggestTags offers the tags in use. In a field for several, it completes the last one.
async function suggestTags({ target: input }) {
  if (input.dataset?.tags === undefined || !("signedIn" in document.body.dataset)) return;
  tagsInUse ??= fetch(`${document.body.dataset.base}/-/tags`).then((response) => response.json()).catch(() => []);
  const tags = await tagsInUse;
  const earlier = input.dataset.tags === "several" ? input.value.split(",").slice(0, -1).map((tag) => tag.trim()) : [];
  const list = $("#tags-in-use") ?? document.body.appendChild(Object.assign(document.createElement("datalist"), { id: "tags-in-use" }));
  list.replaceChildren(...tags.filter((tag) => !earlier.includes(tag)).map((tag) => new Option("", [...earlier, tag].join(", "))));
  input.setAttribute("list", list.id);
}

// The back/forward cache brings a page back as it was left. If one of its forms
// was sent, it shows a state that is gone.
function reloadAfterBack() {
  let sent = false;
  document.addEventListener("submit", (event) => {
    const changesWhatIsShown = event.target.method === "post" && event.target.id !== "create" && event.submitter?.name !== "redraw";
    sent ||= changesWhatIsShown && !event.defaultPrevented;
  });
  addEventListener("pageshow", (event) => event.persisted && sent && location.reload());
}

// Whoever comes back to the form for a new link wants another one, and not the first result again.
function renewToken({ persisted }) {
  const token = $("#create [name=once]");
  if (persisted && token) token.value = crypto.getRandomValues(new BigUint64Array(3)).join("-");
}

// A browser cannot point at a faulty field while that is collapsed.
function expand({ target }) {
  for (let part = target.closest("details"); part; part = part.parentElement.closest("details")) part.open = true;
}

document.addEventListener("invalid", expand, true);
document.addEventListener("focusin", suggestTags);
document.addEventListener("input", suggestTags);
document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  if (button) copy(button);
  if (event.target.closest("#bookmarklet")) event.preventDefault();
  for (const open of $$(".confirm[open]")) open.open = open.contains(event.target);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") $$(".confirm[open]").forEach((open) => (open.open = false));
});
document.addEventListener("change", countTicked);
addEventListener("pageshow", () => countTicked());
addEventListener("pageshow", renewToken);
tidyAddress();
reloadAfterBack();
useZone();
if ($("#filters")) searchAsTyped($("#filters"));
nameCountries();
