// The results as files. An entry is {source, view} or, if it failed, {source, error}.

const COLUMNS = ["source", "result", "class_id", "code", "name", "confidence",
                 "left", "top", "right", "bottom", "error"];

function record({ source, view, error }) {
  if (!view) return { source, error };
  const signs = view.signs.map(({ crop, seen, name_de, ...sign }) => sign);
  return { source, width: view.width, height: view.height, signs };
}

function rows({ source, view, error }) {
  if (!view) return [{ source, result: "error", error }];
  if (!view.signs.length) return [{ source, result: "no sign" }];
  return view.signs.map(({ class_id, code, name, confidence, xyxy: [left, top, right, bottom] }) => ({
    source, result: name === null ? "unknown" : "sign", class_id, code, name,
    confidence: Number(confidence.toFixed(4)), left, top, right, bottom,
  }));
}

function cell(value) {
  if (typeof value !== "string") return value ?? "";
  // Without the apostrophe, a spreadsheet would run such a name as a formula.
  return `"${value.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
}

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function downloadJson(entries) {
  download("signs.json", "application/json", `${JSON.stringify(entries.map(record), null, 2)}\n`);
}

export function downloadCsv(entries) {
  const lines = entries.flatMap(rows).map((row) => COLUMNS.map((column) => cell(row[column])));
  // Excel takes a file for UTF-8 only if it starts with this mark.
  download("signs.csv", "text/csv", `\ufeff${[COLUMNS, ...lines].join("\r\n")}\r\n`);
}
