// The link's token, and what the server lets it do.

const KEY = "inkd-token";
const address = new URL(location);

// Never a cookie: that would go to every port of this host, and with other sites' requests.
export const token = address.searchParams.get("token") ?? sessionStorage.getItem(KEY) ?? "";

/** Gives `{role}` or `{refusal}`, or neither while the server cannot be reached. */
export async function askAccess(patienceMs) {
  const signal = AbortSignal.timeout(patienceMs);
  try {
    const answer = await fetch(`/access?${new URLSearchParams({ token })}`, { signal });
    if (answer.status === 401) return { refusal: await answer.text() };
    const { role } = await answer.json();
    if (role === "control" && token) hideToken();
    return { role };
  } catch {
    return {};
  }
}

/** The address bar may be on a projector. The tab keeps the token for a reload. */
function hideToken() {
  sessionStorage.setItem(KEY, token);
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}
