// These two take longer to load than a job takes to parse, and few jobs need them. Only `require` can put that off
// without making the parser asynchronous, and bundlers follow it.
exports.loadRe2 = () => require("re2js");
exports.loadYaml = () => require("js-yaml");
