import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "web/dist", "web/src/wasm"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["web/src/node*.js"], languageOptions: { globals: globals.node } },
  { files: ["web/src/browser-*.js"], languageOptions: { globals: globals.worker } },
];
