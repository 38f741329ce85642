// node validate.js FILE.glb...: prints what Khronos's validator counts as errors, and fails if there are any.
const fs = require("fs");
const validator = require("gltf-validator");

async function main(files) {
    const warnings = new Map();
    let failed = 0;
    for (const file of files) {
        const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), {maxIssues: 0});
        const messages = report.issues.messages;
        for (const error of messages.filter((message) => message.severity === 0).slice(0, 5)) {
            console.log(`${file}: ${error.code} at ${error.pointer}: ${error.message}`);
        }
        for (const code of new Set(messages.filter((message) => message.severity === 1).map(({code}) => code))) {
            warnings.set(code, (warnings.get(code) ?? 0) + 1);
        }
        if (report.issues.numErrors > 0) failed += 1;
    }
    console.log(`gltf-validator ${validator.version()}: ${files.length - failed} of ${files.length} have no error`);
    for (const [code, count] of warnings) console.log(`  ${count} have the warning ${code}`);
    process.exitCode = failed > 0 ? 1 : 0;
}

main(process.argv.slice(2));
