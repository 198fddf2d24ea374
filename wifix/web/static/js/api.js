// The HTTP API. A token is kept for this origin only; a cookie would go to every port of the host.
import { $ } from "./dom.js";

const REFUSED = [401, 403];

/** Keep a token only if the server takes it: any other page can link here with one of its own. */
async function keep(token) {
  const response = await fetch("api/site", { headers: { Authorization: `Bearer ${token}` } }).catch(() => null);
  const taken = Boolean(response) && !REFUSED.includes(response.status);
  if (taken) localStorage.token = token;
  return taken;
}

const inAddress = location.hash.match(/^#token=(.+)/);
if (inAddress) {
  history.replaceState(null, "", location.pathname);
  await keep(inAddress[1]);
}

$("login").oncancel = (event) => event.preventDefault();
$("login").onsubmit = async (event) => {
  event.preventDefault();
  if (await keep(event.target.elements.token.value)) location.reload();
  else $("login-problem").textContent = "The server did not take this token.";
};
// After a restart, the address with the new token differs only in its hash, which loads nothing.
addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());

export async function request(path, { headers, ...options } = {}) {
  if (localStorage.token) headers = { ...headers, Authorization: `Bearer ${localStorage.token}` };
  const response = await fetch(`api/${path}`, { headers, ...options }).catch(() => {
    throw new Error("The server does not answer");
  });
  if (response.ok) return response;
  if (REFUSED.includes(response.status) && !$("login").open) $("login").showModal();
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The server answered ${response.status}`);
}

export const get = async (path) => (await request(path)).json();

export const send = async (path, value, method = "POST") =>
  (await request(path, { method, body: JSON.stringify(value) })).json();

/** Server-sent events as [name, data], by fetch because EventSource cannot send a token.
 * Keep-alives have no name; if even they stop, the stream ends with an error. */
export async function* events(path) {
  const reader = (await request(path)).body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  try {
    for (;;) {
      const watchdog = setTimeout(() => reader.cancel(), 20_000);
      const { value, done } = await reader.read().catch(() => ({ done: true }));
      clearTimeout(watchdog);
      if (done) throw new Error("The connection was lost");
      const blocks = (text + value).split("\n\n");
      text = blocks.pop();
      for (const block of blocks) {
        const [, name, data = "null"] = block.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
        yield [name, JSON.parse(data)];
      }
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}
