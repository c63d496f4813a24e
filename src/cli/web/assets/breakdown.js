// A cluster's documents by the values of one of the user's columns, beside those of the whole run.

import { h } from "./dom.js";
import { byValue, counted, groupName, isDate, isOrdered, number, percent } from "./format.js";
import { bar, card, countAndShare, select } from "./parts.js";
import { go, here } from "./router.js";

const MAX_ROWS = 8;
const MAX_BARS = 120;

/** The user's columns. Those with one value, or a new one in most rows, tell little and come last. */
export async function usefulColumns(page) {
  const [columns] = await page.read("Columns", { run: page.run.Run });
  const isDull = (column) => column.Different < 2 || (!isDate(column) && column.Different > column.Filled / 2);
  const named = columns.map((column) => {
    const clashes = column.Path && column.Name === "Label";
    return clashes ? { ...column, Name: "Label (column)" } : column;
  });
  return named.sort((a, b) => isDull(a) - isDull(b));
}

export function columnChooser(columns, chosen) {
  const names = columns.map(({ Name }) => [Name, Name]);
  return select("Column", names, chosen.Name, (by) => go(here({ by, value: null, page: null })));
}

export function breakdown(page, cluster, columns, column) {
  const which = { run: page.run.Run, cluster: cluster.Cluster, path: column.Path, grain: column.Grain };
  const draw = ([own, all]) => {
    const usual = new Map(all.map(({ Value, Share }) => [Value, Share]));
    const sizes = new Map(own.map(({ Value, Size }) => [Value, Size]));
    const values = isOrdered(column)
      ? inOrder(column, [...sizes.keys(), ...usual.keys()])
      : [...sizes.keys()].slice(0, MAX_ROWS);
    const groups = values.map((value) => ({
      name: groupName(column, value),
      size: sizes.get(value) ?? 0,
      share: (sizes.get(value) ?? 0) / cluster.Size,
      usual: usual.get(value) ?? 0,
      href: here({ by: column.Name, value: value ?? "", page: null }),
      isChosen: page.parameters.value === String(value ?? ""),
    }));
    const top = Math.max(...groups.flatMap((group) => [group.share, group.usual]));
    const unseen = isOrdered(column)
      ? sizes.has(null) && `${counted(sizes.get(null), "document")} with none. `
      : own.length > MAX_ROWS && `The ${MAX_ROWS} commonest values. `;
    return [
      isOrdered(column)
        ? chart(groups, top)
        : h(
            ".values",
            groups.map((group) => row(group, top, cluster.Size)),
          ),
      h("p.caption", unseen, "A tick marks the share in the whole run."),
    ];
  };
  return card("By", columnChooser(columns, column), page.later("Counting", page.read("Breakdown", which).then(draw)));
}

/** The values in order, with the periods or ranges between them that hold nothing. */
function inOrder(column, values) {
  const known = [...new Set(values)].filter((value) => value !== null).sort(byValue);
  const all = known.slice(0, 1);
  while (all.length <= MAX_BARS && all.at(-1) < known.at(-1)) all.push(following(column, all.at(-1)));
  return all.length > MAX_BARS ? known.slice(-MAX_BARS) : all;
}

function following(column, value) {
  if (!isDate(column)) return Number((value + Number(column.Grain)).toPrecision(14));
  const date = new Date(value);
  const [months, days] = { day: [0, 1], week: [0, 7], month: [1, 0], year: [12, 0] }[column.Grain.split(" ")[0]];
  date.setUTCMonth(date.getUTCMonth() + months, date.getUTCDate() + days);
  return date.toISOString().slice(0, value.length);
}

function link(group, ...content) {
  const title = `${group.name}: ${number(group.size)}, or ${percent(group.share)}; ${percent(group.usual)} in the whole run`;
  return h("a", { href: group.href, title, "aria-label": title, "aria-current": group.isChosen && "true" }, content);
}

const tick = (group, top) => h("span.tick", { style: { "--at": `${(100 * group.usual) / top}%` } });

function row(group, top, whole) {
  const track = h(".track", bar(group.share / top), tick(group, top));
  return link(group, h("span.value", { dir: "auto" }, group.name), countAndShare(group.size, whole), track);
}

function chart(groups, top) {
  const column = (group) =>
    link(group, h("span.column", { style: { height: `${(100 * group.share) / top}%` } }), tick(group, top));
  return [h(".chart", groups.map(column)), h(".axis", h("span", groups[0]?.name), h("span", groups.at(-1)?.name))];
}
