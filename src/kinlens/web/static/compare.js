// Compare and Search: ask again whenever every side has its faces, or an option changes.
import { latestOnly, part } from "./requests.js";
import { Side } from "./sides.js";

// A photo dropped beside its target would otherwise replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());

const form = document.querySelector("#question-form");
const result = form.querySelector("#result");
const announcement = form.querySelector("#announcement");
const everySide = [...form.querySelectorAll(".side")].map((section) => new Side(section, ask));
const latest = latestOnly((error) => note(error.message, "error", "alert"));
let prior = 0.5;

function note(text, kind, role) {
  const line = Object.assign(document.createElement("p"), { textContent: text, role });
  line.classList.add("notice", kind);
  result.replaceChildren(line);
  result.ariaBusy = null;
}

function offerGroupPhoto(sides) {
  const group = sides.map((side) => side.groupPhoto).find(Boolean);
  for (const side of sides) {
    const button = side.find("[data-borrow]");
    button.hidden = !group;
    button.onclick = () => side.borrow(group);
  }
}

function ask() {
  const sides = everySide.filter((side) => !side.section.hidden);
  offerGroupPhoto(sides);
  latest(async (signal) => {
    announcement.textContent = "";
    if (!sides.every((side) => side.isReady)) return result.replaceChildren();
    const body = new FormData(form);
    body.set("prior", prior);
    for (const side of sides) side.fill(body);
    const bytes = [...body.values()].reduce((sum, value) => sum + (value.size ?? 0), 0);
    if (bytes > form.dataset.largest) {
      throw new Error(`Together, these photos are over ${form.dataset.largest / 1e6} MB. Remove some.`);
    }
    const isFirst = !result.querySelector("[data-headline]");
    if (isFirst) note("Looking at the faces…", "working", "status");
    else result.ariaBusy = "true";
    result.innerHTML = await part(form.action, { method: "POST", body, signal });
    result.ariaBusy = null;
    const headline = result.querySelector("[data-headline]");
    announcement.textContent = headline.textContent;
    if (isFirst) (headline.closest(".verdict") ?? headline).scrollIntoView({ block: "nearest" });
  });
}

form.addEventListener("change", ({ target }) => {
  if (target.name !== "prior") return ask();
  prior = target.value;
  result.querySelector("output").textContent = target.dataset.outcome;
});

form.addEventListener("submit", (event) => event.preventDefault());

form.querySelector("#third")?.addEventListener("click", () => {
  everySide[2].section.hidden = !form.classList.toggle("trio");
  result.replaceChildren();
  ask();
});
