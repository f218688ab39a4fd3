// Sends what the user does to the session, and shows the HTML that comes back.
"use strict";

const SECONDS_A_STEP = 2;
const KEYS = { ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last" };
const $ = (id) => document.getElementById(id);

let working = false;
let playing = null;
let ticket = "";
// What keys and Back have asked for while a step was under way.
const queued = [];

// Every request says what this page shows, since another tab may have moved the session on.
function shown() {
  const { node: at, end } = $("position")?.dataset ?? {};
  return at ? { at, end } : {};
}

function address(path, fields = shown()) {
  const url = new URL(path, location);
  const token = new URLSearchParams(location.search).get("token");
  for (const [name, value] of Object.entries({ token, ...fields })) url.searchParams.set(name, value);
  return url;
}

// Back and Forward go through the places that the page has shown.
function remember(verb) {
  const place = { node: shown().at ?? null };
  if (!verb) history.replaceState(place, "");
  else if (place.node !== history.state?.node) history.pushState(place, "");
}

async function send(verb, fields = {}, { isReturn = false } = {}) {
  if (working) return;
  working = true;
  ticket = crypto.randomUUID();
  document.body.setAttribute("aria-busy", "true");
  const watch = setInterval(showProgress, 400);
  try {
    const response = await fetch(address("do", {}), {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ verb, ticket, ...shown(), ...fields }),
    });
    if (!response.ok) throw new Error(await response.text());
    show(await response.text());
    remember(isReturn ? null : verb);
  } catch (error) {
    queued.length = 0;
    complain(`realmcheck did not take that: ${error.message}. Is it still running in its terminal?`);
  } finally {
    clearInterval(watch);
    working = false;
    $("busy").hidden = true;
    document.body.removeAttribute("aria-busy");
  }
  while (queued.length && !working) queued.shift()();
}

async function showProgress() {
  const progress = await fetch(address("progress", { ticket })).then((response) => response.json()).catch(() => null);
  if (!working || !progress) return;
  const appears = progress.cancellable && ($("busy").hidden || $("cancel").hidden);
  $("progress").textContent = progress.text;
  $("cancel").hidden = !progress.cancellable;
  $("busy").hidden = false;
  if (appears) $("cancel").focus();
}

function complain(text) {
  pause();
  $("notice")?.remove();
  const notice = Object.assign(document.createElement("p"), { id: "notice", className: "problem", role: "alert" });
  notice.textContent = text;
  (document.querySelector(".story") ?? document.querySelector("main")).prepend(notice);
  notice.scrollIntoView({ block: "nearest" });
}

// What the user has opened, typed and focused outlives the new HTML.
function show(html) {
  const view = $("view");
  const wasExploring = Boolean($("position"));
  const focused = document.activeElement?.id;
  const scrolled = ["lanes", "side"].map((id) => [id, $(id)?.scrollTop ?? 0]);
  const opened = [...view.querySelectorAll("details[id][open]")].map((details) => details.id);
  const typed = [...view.querySelectorAll("form input, form select")].map((input) => [input.id, input.value]);
  view.innerHTML = html;
  for (const id of opened) $(id)?.setAttribute("open", "");
  for (const [id, value] of typed) {
    const field = $(id);
    if (field && (!field.options || [...field.options].some((option) => option.value === value))) field.value = value;
  }
  for (const [id, top] of scrolled) if ($(id)) $(id).scrollTop = top;
  if (wasExploring !== Boolean($("position"))) scrollTo(0, 0);
  ($("notice") ?? $("outcome"))?.scrollIntoView({ block: "nearest" });
  markStep();
  const same = focused?.startsWith("move-") ? null : $(focused);
  const fallback = !wasExploring && $("play")?.disabled === false ? $("play") : $("now") ?? $("filter");
  (same && !same.disabled && same.offsetParent ? same : fallback).focus({ preventScroll: true });
  if (!$("next") || $("next").disabled || document.querySelector("#notice.problem")) pause();
  if (playing) $("play").textContent = "❚❚ Pause";
  $("spoken").textContent = $("now")?.textContent ?? "";
}

function markStep() {
  for (const link of document.querySelectorAll("a[download]")) link.href = address(link.pathname);
  if ($("lanes")) markInLanes($("lanes"), Number($("position").dataset.step));
}

function pause() {
  clearInterval(playing);
  playing = null;
  if ($("play")) $("play").textContent = "▶ Play";
}

function play() {
  const advance = () => send("jump", { argument: $("next").dataset.argument });
  playing = setInterval(advance, SECONDS_A_STEP * 1000);
  advance();
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("button, input[data-verb], #lanes .step");
  if (!target) return;
  if (target.id === "cancel") {
    fetch(address("cancel", { ticket }), { method: "POST" });
  } else if (target.id === "play") {
    playing ? pause() : play();
  } else if (target.dataset.verb || target.dataset.step) {
    pause();
    if (working) event.preventDefault();
    const { verb = "jump", argument = target.dataset.step, model = "" } = target.dataset;
    send(verb, { argument, model });
  }
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  pause();
  send(event.target.dataset.verb, Object.fromEntries(new FormData(event.target)));
});

document.addEventListener("change", async (event) => {
  const [file] = event.target.files ?? [];
  if (file) send("load", { argument: file.name, text: await file.text() });
});

document.addEventListener("input", (event) => {
  if (event.target.id !== "filter") return;
  const wanted = event.target.value.toLowerCase();
  for (const model of document.querySelectorAll(".model")) {
    for (const item of model.querySelectorAll("li")) item.hidden = !item.textContent.toLowerCase().includes(wanted);
    model.hidden = Boolean(wanted) && !model.querySelector("li:not([hidden])");
  }
});

document.addEventListener("toggle", async ({ target }) => {
  if (!target.open || !target.dataset.fetch) return;
  const response = await fetch(address(target.dataset.fetch)).catch(() => null);
  if (response?.ok) target.lastElementChild.innerHTML = await response.text();
  else target.lastElementChild.textContent = response ? await response.text() : "realmcheck is not running.";
}, true);

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), select");
  if (event.key === "Escape") $("cancel").click();
  if (isTyping || event.altKey || event.ctrlKey || event.metaKey || !$(KEYS[event.key])) return;
  event.preventDefault();
  const press = () => $(KEYS[event.key])?.click();
  working ? queued.push(press) : press();
});

addEventListener("popstate", ({ state }) => {
  pause();
  const go = () => send(state?.node ? "branch" : "catalogue", { argument: state?.node ?? "" }, { isReturn: true });
  working ? queued.push(go) : go();
});

markStep();
remember(null);
