// node sarif.cjs FILE: FILE is a JSON array of SARIF logs.
const assert = require("node:assert/strict");
const Ajv = require("ajv-draft-04");

const ajv = new Ajv({ strict: false, allErrors: true, unicodeRegExp: false });
require("ajv-formats")(ajv);
const validate = ajv.compile(require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));

const logs = require(process.argv[2]);
for (const log of logs) assert.ok(validate(log), ajv.errorsText(validate.errors));
// The validator must be able to fail.
logs[0].runs[0].results[0].level = "info";
assert.ok(!validate(logs[0]));
console.log(`${logs.length} valid`);
