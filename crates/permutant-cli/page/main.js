// Puts the parts of the page together, and deals positions.

import * as api from "./api.js";
import { setUpChart } from "./chart.js";
import { Work, find, onSubmit, part, reporting } from "./dom.js";
import { setUpFields } from "./fields.js";
import { Player } from "./player.js";
import { Table } from "./table.js";

const table = new Table();
new Player(table);
setUpChart(table);

const distance = find("distance", HTMLInputElement);
const dealing = new Work("deal-work");
addEventListener("input", () => dealing.drop());
table.addEventListener("touch", () => {
  dealing.drop();
  for (const id of ["state-error", "solve-error", "board-error"]) part(id).replaceChildren();
});
onSubmit("deal", () =>
  reporting("state-error", async () => {
    await table.settled("puzzle");
    const request = {
      puzzle: table.source,
      distance: distance.value ? distance.valueAsNumber : null,
    };
    /** @type {{state: string}} */
    const dealt = await dealing.run(api.search("deal", request));
    await table.replace(dealt.state, request.puzzle);
  }),
);

await setUpFields(table);
