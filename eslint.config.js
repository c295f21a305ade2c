import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

// Every new script is linted. One of these leaves the list when it is rewritten.
const unlinted = ["answer", "columns", "dom", "files", "page", "run", "server"];

export default defineConfig([
  globalIgnores([".*/", "build/", "docs/_build/"]),
  globalIgnores(unlinted.map((name) => `hawk/service/web/static/${name}.js`)),
  js.configs.recommended,
  { files: ["hawk/**/*.js"], languageOptions: { globals: globals.browser } },
]);
