// Steps through the attacks. Without it, each diagram is still there to read.
"use strict";

for (const attack of document.querySelectorAll(".attack")) {
  const pictures = attack.querySelectorAll("template");
  const last = pictures.length - 1;
  let place = 0;

  const go = (wanted) => {
    place = Math.max(0, Math.min(last, wanted));
    attack.querySelector("output").textContent = place ? `After step ${place} of ${last}` : "At the start";
    attack.querySelector(".state").replaceChildren(pictures[place].content.cloneNode(true));
    markInLanes(attack.querySelector(".lanes"), place);
  };

  attack.addEventListener("toggle", () => go(place));
  attack.addEventListener("click", (event) => {
    const { move, step } = event.target.closest("[data-move], [data-step]")?.dataset ?? {};
    if (move || step) go(move ? place + Number(move) : Number(step));
  });
  attack.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (move && !event.altKey) go(place + move);
  });
}

const openLinked = () => document.getElementById(location.hash.slice(1))?.setAttribute("open", "");
addEventListener("hashchange", openLinked);
openLinked();
