// Numbers, names and colours as people read them.

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const sum = (rows, key = "Size") => rows.reduce((total, row) => total + row[key], 0);
export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

export function percent(share) {
  return `${(100 * (share || 0)).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;
}

/** A cell of a result, with reals cut to `digits` significant ones. */
export function cell(value, digits = 4) {
  if (value === null) return "NULL";
  if (typeof value === "number" && !Number.isInteger(value)) return String(Number(value.toPrecision(digits)));
  return value.shown ?? String(value);
}

/** The class of theme.css that colours a cluster. */
export const colour = (cluster) => (cluster == null ? "c-none" : `c${(cluster - 1) % 24}`);

export const clusterName = (cluster) => cluster.Name ?? `Cluster ${cluster.Cluster}`;
export const methodName = (method) =>
  method === "kmeans" ? "k-means" : method.replace(/\w+$/, (name) => name.toUpperCase());

export const isDate = (column) => /^(day|week|month|year)/.test(column.Grain);
export const isOrdered = (column) => column.Grain !== "value";

/** A value that value_group() gave for a column. */
export function groupName(column, value) {
  if (value === null) return "(empty)";
  if (!isOrdered(column)) return value;
  if (!isDate(column)) return `${cell(value, 12)} to ${cell(value + Number(column.Grain), 12)}`;
  if (column.Grain.startsWith("year")) return value;
  const day = column.Grain.startsWith("month") ? undefined : "numeric";
  const date = new Date(value).toLocaleDateString("en-GB", { day, month: "short", year: "numeric", timeZone: "UTC" });
  return column.Grain.startsWith("week") ? `Week of ${date}` : date;
}

export const byValue = (a, b) =>
  typeof a === "number" ? a - b : String(a).localeCompare(String(b), "en", { numeric: true });
