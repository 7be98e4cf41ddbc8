// The server renders everything. This keeps the page current, and adds the keys that HTML lacks.

const BUSY_MILLISECONDS = 700;
const IDLE_MILLISECONDS = 5000;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

async function load(url) {
  const answer = await fetch(url);
  return new DOMParser().parseFromString(await answer.text(), "text/html");
}

/** Each sheet of the calendar is one stop for Tab: its first failure, or else its newest slice. */
function prepareCalendars() {
  for (const sheet of document.querySelectorAll(".calendar")) {
    const cells = [...sheet.querySelectorAll("a")];
    const stop = sheet.querySelector("a.failed") ?? cells.at(-1);
    for (const cell of cells) cell.setAttribute("tabindex", cell === stop ? "0" : "-1");
  }
}

/** The nearest slice in that direction, across any gap; past the end of a column, the next in time. */
function neighbour(cell, [across, down]) {
  const spot = (link) => ["x", "y"].map((axis) => Number(link.querySelector("rect").getAttribute(axis)));
  const [x, y] = spot(cell);
  const cells = [...cell.parentNode.querySelectorAll("a")];
  const onward = across + down > 0 ? cells.slice(cells.indexOf(cell) + 1) : cells.slice(0, cells.indexOf(cell)).reverse();
  return onward.find((other) => (across ? spot(other)[1] === y : spot(other)[0] === x)) ?? onward[0];
}

document.addEventListener("keydown", (event) => {
  if (event.key in ARROWS && !event.altKey && event.target.matches(".calendar a")) {
    event.preventDefault();
    neighbour(event.target, ARROWS[event.key])?.focus();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) {
    event.target.form.requestSubmit();
  }
});

const rendered = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));

/** Only a part that has changed is replaced, and the focus stays on its link. */
function update(page) {
  for (const [id, before] of rendered) {
    const fresh = page.getElementById(id);
    if (fresh.innerHTML !== before) {
      const part = document.getElementById(id);
      const focused = part.contains(document.activeElement) && document.activeElement.getAttribute("href");
      rendered.set(id, fresh.innerHTML);
      part.replaceChildren(...fresh.childNodes);
      if (id === "calendar") prepareCalendars();
      if (focused) part.querySelector(`a[href="${CSS.escape(focused)}"]`)?.focus();
    }
  }
  document.title = page.title;
}

async function keepCurrent() {
  for (;;) {
    const busy = document.querySelector(".running, .queued");
    await new Promise((wake) => setTimeout(wake, busy ? BUSY_MILLISECONDS : IDLE_MILLISECONDS));
    try {
      update(await load(location.href));
      document.getElementById("offline").hidden = true;
    } catch {
      document.getElementById("offline").hidden = false;
    }
  }
}

prepareCalendars();
if (rendered.size > 1) keepCurrent();
for (const place of document.querySelectorAll("[data-part]")) {
  load(place.dataset.part).then((page) => place.replaceWith(page.getElementById("part") ?? place));
}
