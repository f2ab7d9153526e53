// Puts the parts of the page together.

import { setUpAddress } from "./address.js";
import { setUpCensus } from "./census.js";
import { onClick } from "./dom.js";
import { setUpEditor } from "./editor.js";
import { setUpGallery } from "./gallery.js";
import { Game } from "./game.js";
import { setUpKeys } from "./keys.js";
import { setUpPasting } from "./pasting.js";
import { Player } from "./player.js";
import { clear, reporting } from "./problems.js";
import { setUpSizes } from "./sizes.js";
import { setUpSolving } from "./solving.js";
import { setting } from "./storage.js";
import { Table } from "./table.js";
import { setUpTask } from "./task.js";

const { style } = document.documentElement;
style.colorScheme = setting("theme") ?? "";
onClick("theme", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (style.colorScheme || system) === "dark" ? "light" : "dark";
  setting("theme", (style.colorScheme = theme === system ? "" : theme));
});

const game = new Game();
game.on("change", () => clear("board-error", "solve-error", "deal-error", "rules-error"));
// Typed text is applied in this order: the puzzle, the position, the target.
const sized = setUpSizes(game);
setUpEditor(game);
setUpPasting(game);
const table = new Table(game);
setUpTask(game);
setUpKeys(table);
setUpSolving(table);
new Player(game);
setUpCensus(game);

const showGallery = setUpGallery(game);
if (await reporting("find-error", () => sized)) await setUpAddress(game, showGallery);
else showGallery(true);
