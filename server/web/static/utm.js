// The UTM builder. Its inputs have no names and are never sent: they only edit the URL.
"use strict";

// cutURL returns what stands before the query, the query's pairs, and the fragment.
// It works on the text, since the URL class would rewrite the parts that must stay as typed.
function cutURL(url) {
  const [, start, query, fragment] = url.trim().match(/^([^?#]*)(?:\?([^#]*))?(.*)$/s);
  return { start, pairs: query ? query.split("&") : [], fragment };
}

const nameOf = (pair) => pair.split("=", 1)[0];

function readParameter(url, name) {
  const pair = cutURL(url).pairs.find((pair) => nameOf(pair) === name);
  return new URLSearchParams(pair).get(name) ?? "";
}

// withParameter sets a parameter in its place, or at the end. An empty value removes it.
function withParameter(url, name, value) {
  const { start, pairs, fragment } = cutURL(url);
  const place = pairs.findIndex((pair) => nameOf(pair) === name);
  if (place < 0 && !value) return url;
  const others = pairs.filter((pair) => nameOf(pair) !== name);
  // A template's placeholders must stay as they are.
  const escaped = encodeURIComponent(value.toWellFormed()).replace(/%7B([1-9]|rest)%7D/g, "{$1}");
  if (value) others.splice(place < 0 ? others.length : place, 0, `${name}=${escaped}`);
  return start + (others.length > 0 ? `?${others.join("&")}` : "") + fragment;
}

function buildUTM(builder, url) {
  const inputs = [...builder.querySelectorAll("input")];
  const write = (input) => {
    if (url.value.trim()) url.value = withParameter(url.value, input.id, input.value.trim());
  };
  const read = () => inputs.forEach((input) => (input.value = readParameter(url.value, input.id)));
  // What is typed here before there is a URL waits until one has been entered.
  let waiting = false;
  builder.addEventListener("input", ({ target }) => {
    waiting ||= !url.value.trim();
    write(target);
  });
  url.addEventListener("input", () => waiting || read());
  url.addEventListener("change", () => {
    if (!waiting || !url.value.trim()) return;
    inputs.filter((input) => input.value).forEach(write);
    waiting = false;
    read();
  });
  read();
  builder.open = inputs.some((input) => input.value);
  builder.hidden = false;
}

if (document.querySelector("#utm")) buildUTM(document.querySelector("#utm"), document.querySelector("#url"));
