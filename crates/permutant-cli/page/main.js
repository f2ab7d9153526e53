// Choosing the puzzle and the position, and keeping both in the address.

import * as api from "./api.js";
import { setUpChart } from "./chart.js";
import { Work, find, part, reporting } from "./dom.js";
import { Player } from "./player.js";
import { Table } from "./table.js";

/** In milliseconds: the pause in typing after which a definition is read, and the same for the address. */
const PAUSE = 300;
const WELCOME = "puzzle=slide:4x4&state=5 1 7 3 9 2 11 4 13 6 15 8 0 10 14 12";

const table = new Table();
new Player(table);
setUpChart(table);

const family = find("family", HTMLSelectElement);
const builtin = find("builtin", HTMLInputElement);
const definition = find("definition", HTMLTextAreaElement);
const state = find("state", HTMLTextAreaElement);
const distance = find("distance", HTMLInputElement);
const dealing = new Work("deal-work");

/**
 * @param {string} id
 * @param {() => unknown} action
 */
function onSubmit(id, action) {
  part(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/** @param {() => unknown} action */
function afterPause(action) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, PAUSE);
  };
}

/** @param {boolean} isShown */
function showEditor(isShown) {
  part("editor").hidden = !isShown;
  part("define").setAttribute("aria-expanded", String(isShown));
}

const openBuiltin = () =>
  reporting("puzzle-error", () => table.open({ builtin: builtin.value.trim() }));
const openDefinition = () =>
  reporting("definition-error", () => table.open({ definition: definition.value }));

async function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1) || WELCOME);
  const [text, position] = [address.get("definition"), address.get("state")];
  if (text === null) builtin.value = address.get("puzzle") ?? "";
  else definition.value = text;
  showEditor(text !== null);
  const isOpen = await (text === null ? openBuiltin() : openDefinition());
  if (position && !(isOpen && (await reporting("state-error", () => table.set(position)))))
    state.value = position;
}

// Browsers allow only so many changes of the address in a minute.
const writeAddress = afterPause(() => {
  const { source, view } = table;
  const puzzle =
    "builtin" in source ? ["puzzle", source.builtin] : ["definition", source.definition];
  const address = new URLSearchParams([puzzle, ["state", view.state]]);
  history.replaceState(null, "", `#${address.toString().replaceAll("%3A", ":")}`);
});

table.addEventListener("open", () => {
  const name = "builtin" in table.source ? table.source.builtin : "";
  const stem = (/** @type {string} */ name) => name.toLowerCase().split(":")[0];
  const options = [...family.options];
  const own =
    options.find((option) => option.value === name) ??
    options.find((option) => stem(option.value) === stem(name));
  [family.value, builtin.value] = [own?.value ?? "", name];
  if (name) definition.value = table.figure?.definition ?? "";
  document.title = `${table.figure?.name} · permutant`;
  for (const id of ["puzzle-error", "definition-error"]) part(id).replaceChildren();
});
table.addEventListener("touch", () => {
  dealing.cancel();
  for (const id of ["state-error", "solve-error", "board-error"]) part(id).replaceChildren();
});
table.addEventListener("change", () => {
  state.value = table.view.state;
  writeAddress();
});

family.addEventListener("change", () => {
  builtin.value = family.value;
  openBuiltin();
});
onSubmit("choose", openBuiltin);
part("define").addEventListener("click", () => showEditor(Boolean(part("editor").hidden)));
definition.addEventListener("input", afterPause(openDefinition));

const setState = () => reporting("state-error", () => table.set(state.value));
onSubmit("paste", setState);
state.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  setState();
});
onSubmit("deal", () =>
  reporting("state-error", async () => {
    await table.settled();
    const request = {
      puzzle: table.source,
      distance: distance.value ? distance.valueAsNumber : null,
    };
    /** @type {{state: string}} */
    const dealt = await dealing.run(api.search("deal", request));
    await table.set(dealt.state);
  }),
);
addEventListener("hashchange", followAddress);

const own = new Option("your own definition", "");
own.disabled = true;
const options = (await api.builtins()).map(({ pattern, example, summary }) =>
  Object.assign(new Option(pattern, example), { title: summary }),
);
family.append(...options, own);
await followAddress();
