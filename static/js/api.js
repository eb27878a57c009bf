const TIMEOUT_MS = 30_000;

/** A refusal with the server's reason. `status` is 0 when there was no answer. */
export class ApiError extends Error {
  constructor(status, body) {
    const reasons = Object.values(body ?? {}).flatMap((why) =>
      typeof why === "object" ? Object.values(why) : why,
    );
    super(reasons.join(" ") || (status ? `The server answered ${status}.` : "No connection to the server."));
    this.status = status;
  }
}

/** An address under this project's API, unless it begins with a slash. */
export const address = (path) => (path.startsWith("/") ? path : document.body.dataset.api + path);

// Read each time: logging in again in another tab changes it.
export const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";

export async function api(method, path, body, options = {}) {
  const isForm = body instanceof FormData;
  let response, text;
  try {
    response = await fetch(address(path), {
      method,
      headers: { "X-CSRFToken": csrfToken(), ...(isForm ? {} : { "Content-Type": "application/json" }) },
      body: isForm ? body : JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
      ...options,
    });
    text = await response.text();
  } catch {
    throw new ApiError(0);
  }
  const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
  const data = isJson && text ? JSON.parse(text) : null;
  if (!response.ok) throw new ApiError(response.status, data);
  return data;
}

// crypto.randomUUID exists only over HTTPS and on localhost, and a lab's network is often neither.
export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Undo an action and wait for that, on a page with no outbox. A large one takes its time. */
export async function undoNow(undoes) {
  const [{ error }] = await api("POST", "actions/", [{ id: newId(), kind: "undo", undoes }], { signal: null });
  if (error) throw new ApiError(200, { error });
}
