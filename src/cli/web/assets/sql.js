// Shows SQL: in colour, and with its variables filled in so that it runs in the SQL box.

import { h, wrapMatches } from "./dom.js";
import { address } from "./router.js";

const KEYWORDS = `ALL AND AS BEGIN BETWEEN BREAK BY CASE CAST CONTINUE CREATE CROSS DECLARE DELETE DESC DISTINCT ELSE END
  EXEC EXISTS FILTER FROM GROUP HAVING IF IN INSERT INTO IS JOIN LEFT LIKE LIMIT NOT NULL OFFSET ON OR ORDER OUTPUT OVER
  PARTITION PRINT PROCEDURE PROGRESS RETURN SELECT SET THEN THROW UNION UPDATE USING VALUES VIEW WHEN WHERE WHILE WITH`;
const TOKEN = new RegExp(
  `(?<comment>--.*)|(?<string>'[^']*')|(?<variable>@\\w+)|(?<keyword>\\b(?:${KEYWORDS.split(/\s+/).join("|")})\\b)`,
  "g",
);

export function highlighted(sql) {
  const kind = (match) => Object.keys(match.groups).find((name) => match.groups[name]);
  return wrapMatches(sql, TOKEN, (match) => h(`span.${kind(match)}`, match[0]));
}

function literal(value) {
  if (typeof value === "string") return `'${value.replaceAll("'", "''")}'`;
  return value == null ? "NULL" : String(Number(value));
}

/** A statement starts without its indentation; its other lines still have that of the procedure. */
const unindented = (sql) => sql.replaceAll("\n    ", "\n");

/** A figure for each statement of a call. One that needs a matrix is shown as the call itself. */
export function statements(call, tables) {
  const given = Object.entries(call.arguments).filter(([, value]) => value != null);
  const exec = `EXEC ${call.procedure} ${given.map(([name, value]) => `@${name} = ${literal(value)}`).join(", ")}`;
  return tables.map(({ sql, variables }) => {
    const standsAlone = !Object.values(variables).some((value) => value?.shown);
    const filled = unindented(sql).replace(TOKEN, (token) => (token in variables ? literal(variables[token]) : token));
    const action = standsAlone
      ? h("a", { href: address("/sql", { run: variables["@run"], sql: filled }) }, "Open in the SQL box")
      : h("code", `docword explain ${call.procedure}`);
    return h(
      "figure",
      h("figcaption", call.procedure, action),
      h("pre.code", highlighted(standsAlone ? filled : exec)),
    );
  });
}
