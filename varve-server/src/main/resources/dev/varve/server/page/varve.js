// The server renders everything. This keeps the page current, and adds what HTML lacks: keys, searching as one types, and a memory for the SQL box.

const BUSY_MILLISECONDS = 700;
const IDLE_MILLISECONDS = 5000;
const TYPING_MILLISECONDS = 150;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Fetches a page. If there is none to be had, a notice says why, and the answer is null. */
async function load(url, options) {
  const page = await fetch(url, options)
    .then(async (answer) => new DOMParser().parseFromString(await answer.text(), "text/html"))
    .catch(() => null);
  const refusal = page?.getElementById("refusal");
  const trouble = page?.getElementById("main") ? "" : page?.getElementById("sign-in") ? "signed-out" : refusal ? "refused" : "offline";
  document.querySelector("#refused .message").textContent = refusal?.textContent;
  for (const id of ["offline", "signed-out", "refused"]) document.getElementById(id).hidden = id !== trouble;
  return trouble ? null : page;
}

function centre(element) {
  const frame = element.closest(".scroll");
  const [inner, outer] = [element, frame].map((each) => each.getBoundingClientRect());
  frame.scrollLeft += inner.left + inner.width / 2 - (outer.left + outer.width / 2);
}

function hintAtOverflow() {
  for (const hint of document.querySelectorAll(".sideways")) {
    const frame = hint.previousElementSibling;
    hint.hidden = frame.scrollWidth <= frame.clientWidth;
  }
}

function readOut(cell) {
  cell.closest(".sheet").querySelector("output").textContent = cell.querySelector("title").textContent;
}

/** Readies a part that has just come from the server. Each sheet of a calendar is one stop for Tab, and opens there. */
function prepare(part) {
  for (const sheet of part.querySelectorAll(".calendar")) {
    const cells = [...sheet.querySelectorAll("a")];
    const stop = sheet.querySelector("#chosen") ?? sheet.querySelector("a.failed") ?? sheet.querySelector("a.blocked") ?? cells.at(-1);
    for (const cell of cells) cell.setAttribute("tabindex", cell === stop ? "0" : "-1");
    readOut(stop);
    centre(stop);
  }
  part.querySelectorAll(".graph .focus").forEach(centre);
  hintAtOverflow();
  for (const place of part.querySelectorAll("[data-part]")) {
    fetch(place.dataset.part)
      .then((answer) => answer.text())
      .then((html) => place.replaceWith(new DOMParser().parseFromString(html, "text/html").querySelector("#part, #refusal") ?? place))
      .catch(() => place.removeAttribute("data-part"));
  }
}

/** The nearest slice in that direction, across any gap; past the end of a column or a sheet, the next in time. */
function neighbour(cell, [across, down]) {
  const spot = (link) => ["x", "y"].map((axis) => Number(link.querySelector("rect").getAttribute(axis)));
  const [x, y] = spot(cell);
  const cells = [...cell.parentNode.querySelectorAll("a")];
  const onward = across + down > 0 ? cells.slice(cells.indexOf(cell) + 1) : cells.slice(0, cells.indexOf(cell)).reverse();
  return onward.find((other) => (across ? spot(other)[1] === y : spot(other)[0] === x)) ?? onward[0] ?? beyondSheet(cell, across + down > 0);
}

/** Sheets stand newest first. After the last of a page comes the link to the next page. */
function beyondSheet(cell, later) {
  const sheets = [...document.querySelectorAll(".calendar")];
  const sheet = sheets[sheets.indexOf(cell.parentNode) + (later ? -1 : 1)];
  return sheet ? [...sheet.querySelectorAll("a")].at(later ? 0 : -1) : document.querySelector(`#calendar [rel=${later ? "next" : "prev"}]`);
}

document.addEventListener("keydown", (event) => {
  if (event.key in ARROWS && !event.altKey && event.target.matches(".calendar a")) {
    event.preventDefault();
    neighbour(event.target, ARROWS[event.key])?.focus();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) {
    event.target.form.requestSubmit();
  }
});

for (const kind of ["focusin", "pointerover"]) {
  document.body.addEventListener(kind, (event) => {
    const cell = event.target.closest(".calendar a");
    if (cell) readOut(cell);
  });
}

const rendered = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));

/** Only a part that has changed is replaced. The focus stays on its link, and what was unfolded stays so. */
function update(page) {
  for (const [id, before] of rendered) {
    const fresh = page.getElementById(id);
    if (fresh.innerHTML !== before) {
      const part = document.getElementById(id);
      const focused = part.contains(document.activeElement) && document.activeElement.getAttribute("href");
      const unfolded = [...part.querySelectorAll("details")].map((details) => details.open);
      rendered.set(id, fresh.innerHTML);
      part.replaceChildren(...fresh.childNodes);
      for (const [i, details] of part.querySelectorAll("details").entries()) details.open = unfolded[i];
      prepare(part);
      if (focused) part.querySelector(`a[href="${CSS.escape(focused)}"]`)?.focus();
    }
  }
  document.title = page.title;
}

async function refresh() {
  const address = location.href;
  const page = await load(address);
  if (page && address === location.href) update(page);
}

/** A tab that is out of sight still asks now and then, since its title counts the failures. */
async function keepCurrent() {
  for (;;) {
    const busy = !document.hidden && document.querySelector(".running, .queued");
    await new Promise((wake) => setTimeout(wake, busy ? BUSY_MILLISECONDS : IDLE_MILLISECONDS));
    await refresh();
  }
}

function filterAsOneTypes(form) {
  let pause;
  form.addEventListener("input", () => {
    history.replaceState(null, "", `?${new URLSearchParams([...new FormData(form)].filter(([, value]) => value))}`);
    clearTimeout(pause);
    pause = setTimeout(refresh, TYPING_MILLISECONDS);
  });
}

/** What was typed is kept with its entry of the history, for Back, and with the tab, for the next visit. A link that fills the box comes between the two. */
function keepQuery(form) {
  const fields = [...form.querySelectorAll("textarea, select, input:not([type=hidden])")];
  const kept = history.state ?? (location.search ? {} : JSON.parse(sessionStorage.getItem("sql") ?? "{}"));
  for (const field of fields) field.value = kept[field.name] ?? field.value;
  const keep = () => {
    const typed = Object.fromEntries(fields.map((field) => [field.name, field.value]));
    sessionStorage.setItem("sql", JSON.stringify(typed));
    history.replaceState(typed, "");
  };
  form.addEventListener("input", keep);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    keep();
    const result = document.getElementById("part");
    const waiting = Object.assign(document.createElement("p"), { className: "quiet", textContent: "Running…" });
    result.replaceChildren(waiting);
    const page = await load(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
    // A later query may have taken its place.
    waiting.replaceWith(...(page?.getElementById("part").childNodes ?? []));
  });
}

prepare(document);
addEventListener("resize", hintAtOverflow);
document.getElementById("chosen")?.focus({ preventScroll: true });
document.getElementById("chosen")?.closest(".sheet").scrollIntoView({ block: "nearest" });
document.querySelector("#signed-out a")?.addEventListener("click", (event) => {
  event.preventDefault();
  location.reload();
});
document.querySelector("header form")?.addEventListener("submit", () => sessionStorage.clear());
document.querySelectorAll("[data-filter]").forEach(filterAsOneTypes);
document.querySelectorAll("#sql").forEach(keepQuery);
if (rendered.size > 1) keepCurrent();
