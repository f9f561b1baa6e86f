// Carries a challenge from the server to an authenticator, and the answer back in a form.
"use strict";

const toBytes = (text) => Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
const toText = (bytes) => btoa(String.fromCharCode(...new Uint8Array(bytes))).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

async function fetchOptions(form, path, fields) {
  const site = form.dataset.site;
  if (location.origin !== new URL(site).origin) throw new Error(`Passkeys work only at ${site}. Go there to use one.`);
  if (!window.PublicKeyCredential) throw new Error("This browser has no passkeys.");
  const request = fetch(document.body.dataset.base + path, { method: "POST", body: new URLSearchParams(fields) });
  const options = await request.then((response) => response.json()).catch(() => ({ refusal: "The server did not answer. Try again." }));
  if (options.refusal) throw new Error(options.refusal);
  options.challenge = toBytes(options.challenge);
  return options;
}

async function createPasskey(form) {
  const publicKey = await fetchOptions(form, "/-/passkeys/prompt", { name: form.elements.name.value });
  publicKey.user.id = toBytes(publicKey.user.id);
  publicKey.excludeCredentials?.forEach((credential) => (credential.id = toBytes(credential.id)));
  return navigator.credentials.create({ publicKey });
}

async function getPasskey(form) {
  return navigator.credentials.get({ publicKey: await fetchOptions(form, "/-/login/prompt", {}) });
}

// Older browsers and some password managers lack the credential's own toJSON.
function serialize(credential) {
  const response = {};
  for (const name of ["clientDataJSON", "attestationObject", "authenticatorData", "signature", "userHandle"]) {
    if (credential.response[name]) response[name] = toText(credential.response[name]);
  }
  return JSON.stringify({ id: credential.id, rawId: toText(credential.rawId), type: credential.type, response });
}

function explainRefusal(error) {
  if (error.name === "InvalidStateError") return "This device has a passkey for you already.";
  if (error.name === "NotAllowedError") return "No passkey answered. The request was cancelled, took too long, or found none.";
  return error.message;
}

// answerWith returns a listener that asks the authenticator, and then sends the form.
function answerWith(form, ask) {
  const alert = document.querySelector("#passkey-alert");
  let asking = false;
  return async (event) => {
    event.preventDefault();
    if (asking) return;
    asking = alert.hidden = true;
    try {
      const value = serialize(await ask(form));
      const field = form.elements.passkey ?? form.appendChild(document.createElement("input"));
      Object.assign(field, { type: "hidden", name: "passkey", value });
      form.submit();
      field.remove();
    } catch (error) {
      alert.textContent = explainRefusal(error);
      alert.hidden = false;
    }
    asking = false;
  };
}

const addForm = document.querySelector("#add-passkey");
addForm?.addEventListener("submit", answerWith(addForm, createPasskey));

const useButton = document.querySelector("#use-passkey");
useButton?.addEventListener("click", answerWith(useButton.form, getPasskey));
if (useButton && window.PublicKeyCredential) useButton.hidden = false;
