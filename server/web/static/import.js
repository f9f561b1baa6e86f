// Sends the import form without leaving the page. The chosen file then stays chosen
// after an error or a dry run, and a lost connection can be reported.
"use strict";

let importing = false;

const parsePage = (html) => new DOMParser().parseFromString(html, "text/html");

// tell shows a line above the form that was sent.
function tell(form, kind, text) {
  const line = $("#import-status") ?? Object.assign(document.createElement("p"), { id: "import-status", role: "status" });
  line.className = kind;
  line.textContent = text;
  if (line.nextElementSibling !== form.closest("section")) {
    form.closest("section").before(line);
    line.scrollIntoView({ block: "nearest" });
  }
}

function showAnswer(main, files) {
  $("main").replaceWith(main);
  for (const input of files?.length ? $$("[type=file]") : []) input.files = files;
  if ($("#same-file")?.files.length) $("#same-file").parentElement.hidden = true;
  ($("[aria-invalid]") ?? $("#report"))?.focus();
  announce($("#report h2")?.textContent ?? "");
}

function sendImport(form) {
  const files = (form.querySelector("[type=file]") ?? $("#file")).files;
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) =>
    tell(form, "progress", loaded < total ? `Sending the file… ${Math.floor((100 * loaded) / total)}%` : "Working…");
  request.onprogress = () => {
    const steps = parsePage(request.responseText.slice(-2000)).querySelectorAll(".step");
    if (steps.length) tell(form, "progress", steps[steps.length - 1].textContent);
  };
  request.onloadend = () => {
    importing = false;
    const whole = request.responseText.trimEnd().endsWith("</html>");
    const main = whole && parsePage(request.responseText).querySelector("main#main");
    if (main) return showAnswer(main, files);
    // A proxy may have answered in the server's place.
    const cause = request.status >= 400 ? `The import was answered with error ${request.status}.` : "The connection was lost, or the file has changed since you chose it.";
    tell(form, "alert", `${cause} The server may still finish. Sending the file again adds no link twice.`);
  };
  request.open("POST", form.action);
  request.send(new FormData(form));
  importing = true;
  tell(form, "progress", "Sending the file…");
}

document.addEventListener("submit", (event) => {
  if (event.target.enctype !== "multipart/form-data") return;
  event.preventDefault();
  if (!importing) sendImport(event.target);
}, true);
