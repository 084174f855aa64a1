// The files that are generated from proto/. `npm run schemas` writes them, and a test fails on drift.
import { writeFileSync } from 'node:fs';
import { z } from 'zod';
import { ledger } from '../../dist/proto/ledger.js';
import { methods } from '../../dist/proto/methods.js';
import { scarExport, scarNotes } from '../../dist/proto/notes.js';
import { rulesFile } from '../../dist/proto/rules.js';
import { settings } from '../../dist/proto/settings.js';
import { tools } from '../../dist/proto/tools.js';

function nested(schema, io) {
  const json = z.toJSONSchema(schema, { io });
  delete json.$schema;
  return json;
}

const document = (title, body) => ({ $schema: 'https://json-schema.org/draft/2020-12/schema', title, ...body });

const rpc = Object.entries(methods).flatMap(([name, { params, result }]) => [
  [`${name}.params`, nested(params, 'input')],
  [`${name}.result`, nested(result, 'input')],
]);

export const generated = {
  'schemas/scar-ledger.schema.json': document('scar ledger', nested(ledger, 'input')),
  'schemas/scar-notes.schema.json': document('scar notes', nested(scarNotes, 'input')),
  'schemas/scar-export.schema.json': document('scar export', nested(scarExport, 'input')),
  'schemas/scar-settings.schema.json': document('scar settings', nested(settings, 'input')),
  'schemas/scar-rules.schema.json': document('scar rules', nested(rulesFile, 'input')),
  'schemas/scar-rpc.schema.json': document('scar JSON-RPC methods', { $defs: Object.fromEntries(rpc) }),
  // Some model providers refuse a tool schema that has propertyNames.
  'shim/tools.json': Object.entries(tools).map(([name, { description, parameters }]) => ({
    name,
    description,
    parameters: JSON.parse(
      JSON.stringify(nested(parameters, 'input'), (key, value) => (key === 'propertyNames' ? undefined : value)),
    ),
  })),
};

if (process.argv.includes('--write')) {
  for (const [path, content] of Object.entries(generated)) writeFileSync(path, `${JSON.stringify(content, null, 2)}\n`);
}
