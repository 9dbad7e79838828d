export function loadRe2(): typeof import("re2js", { with: { "resolution-mode": "import" }});
export function loadYaml(): typeof import("js-yaml", { with: { "resolution-mode": "import" }});
