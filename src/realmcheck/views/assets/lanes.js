// For the page and the report: a diagram in a frame of class "lanes", which scrolls.
"use strict";

function markInLanes(lanes, place) {
  for (const step of lanes.querySelectorAll(".step")) {
    step.classList.toggle("current", Number(step.dataset.step) === place);
    step.classList.toggle("ahead", Number(step.dataset.step) > place);
  }
  const current = [...lanes.querySelectorAll(".current")].map((step) => step.getBoundingClientRect());
  const frame = lanes.getBoundingClientRect();
  if (!current.length) lanes.scrollTop = 0;
  else if (current[0].top < frame.top + 40) lanes.scrollTop += current[0].top - frame.top - 40;
  else if (current.at(-1).bottom > frame.bottom) lanes.scrollTop += current.at(-1).bottom - frame.bottom + 36;
  pinActors(lanes);
}

// Keeps the lanes' names in sight.
function pinActors(lanes) {
  const diagram = lanes.querySelector("svg");
  const actors = diagram.querySelector(".actors");
  const scale = diagram.viewBox.baseVal.width / diagram.getBoundingClientRect().width;
  const offset = Math.max(0, lanes.scrollTop * scale - actors.getBBox().y) || 0;
  actors.setAttribute("transform", `translate(0 ${offset})`);
}

document.addEventListener("scroll", ({ target }) => target.matches?.(".lanes") && pinActors(target), true);
