// Pictures that are loaded and decoded before they are needed.
const KEPT = 48;
const cache = new Map();

/** `{image, ready, failed, loaded}`. A picture that failed is fetched anew when next asked for. */
export function picture(url) {
  let entry = cache.get(url);
  cache.delete(url);
  if (!entry || entry.failed) {
    const image = new Image();
    image.alt = "";
    image.src = url;
    entry = { image, ready: false, failed: false };
    // decode() also rejects when the browser is short of memory, and the picture is fine then.
    entry.loaded = image
      .decode()
      .catch(() => {})
      .then(() => {
        entry.ready = image.naturalWidth > 0;
        entry.failed = !entry.ready;
        return entry;
      });
  }
  cache.set(url, entry);
  if (cache.size > KEPT) cache.delete(cache.keys().next().value);
  return entry;
}

/** An image element gives no reason for failing, so ask the server. */
export async function whyMissing(url) {
  try {
    return (await (await fetch(url)).json()).detail;
  } catch {
    return "The picture could not be loaded. Check the connection.";
  }
}

export const peek = (url) => cache.get(url);
