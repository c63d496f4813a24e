// Requests to the server.

/**
 * The token moves from the printed address to this origin's storage, which no other port can read.
 * It is tried first, so that an old link cannot lock out the tabs that are open.
 */
export async function takeToken() {
  const address = new URL(location);
  const token = address.searchParams.get("token");
  if (!token) return;
  await post("about", {}, token).then(
    () => localStorage.setItem("token", token),
    () => {},
  );
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

export async function post(endpoint, body = {}, token = localStorage.getItem("token")) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const response = await fetch(`/api/${endpoint}`, { method: "POST", headers, body: JSON.stringify(body) }).catch(
    () => {
      throw new Error("the server does not answer: start docword serve again, and open the address that it prints");
    },
  );
  const answer = await response.json();
  if (answer.error) throw new Error(answer.error);
  return answer;
}

/** A table's rows as objects. */
export function records({ columns, rows }) {
  return rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at]])));
}
