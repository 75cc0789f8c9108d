// Carries the session's form key, and a reader's place across a sign-in.

// Signing in hands over the key, which only this port's storage keeps.
if (location.hash.startsWith("#key=")) {
  localStorage.setItem("form-key", location.hash.slice("#key=".length));
  history.replaceState(null, "", location.pathname + location.search);
}

document.addEventListener("formdata", (event) => {
  if (event.target.method === "post") event.formData.set("key", localStorage.getItem("form-key") ?? "");
});

// Whoever signs in next must not find the notes of this visitor.
document.querySelector(".who")?.addEventListener("submit", () => sessionStorage.clear());

const placeKey = () => "scroll " + location.pathname + location.search;

// request is fetch, but leads to the sign-in form and back if the session has ended.
export async function request(url, options) {
  const response = await fetch(url, { signal: AbortSignal.timeout(30_000), ...options });
  if (new URL(response.url).pathname === "/signin") {
    sessionStorage.setItem(placeKey(), scrollY);
    location.reload();
    throw new Error("the session has ended");
  }
  return response;
}

export function restorePlace() {
  const top = sessionStorage.getItem(placeKey());
  sessionStorage.removeItem(placeKey());
  if (top) scrollTo(0, Number(top));
}
