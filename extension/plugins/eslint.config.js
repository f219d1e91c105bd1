import js from "@eslint/js";

export default [js.configs.recommended, { languageOptions: { globals: { AbortController: "readonly", setTimeout: "readonly", clearTimeout: "readonly" } } }];
