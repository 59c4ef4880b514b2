// Loads the playground, and passes files and links between it and the browser. Text only ever goes into `textContent`.

import start, * as playground from "./playground.js";

const MOST_FILE_BYTES = 64 * 2 ** 20;
const TOO_BIG = "This map is too big for a link. Download it to keep it.";
const find = (selector) => document.querySelector(selector);
let clearing;
// Whether the address holds the scene, which it can't for a very big map.
let hasLink = true;

function say(text, className = "") {
  Object.assign(find("#status"), { textContent: text, className });
  clearTimeout(clearing);
  clearing = setTimeout(() => (find("#status").textContent = ""), 5000);
}

// What the playground calls.
window.page = {
  link: () => location.hash.slice(1),
  show() {
    find("#loading").hidden = true;
    document.querySelectorAll("button").forEach((button) => (button.disabled = false));
  },
  download(name, text) {
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },
  // Each map has an entry of its own in the browser's history, so Back finds a drawing again even after a reload.
  remember(link, isNewMap) {
    try {
      if (link && location.hash !== `#${link}`) history[isNewMap ? "pushState" : "replaceState"](null, "", `#${link}`);
      hasLink = Boolean(link);
    } catch {
      hasLink = false;
    }
    if (!hasLink && isNewMap) say(TOO_BIG, "failed");
  },
};

async function copyLink() {
  if (!hasLink) return say(TOO_BIG, "failed");
  try {
    await navigator.clipboard.writeText(location.href);
    say("The link is copied.");
  } catch {
    say("The link is in the address bar.");
  }
}

// The program is stored compressed, since not every file host would compress it.
async function fetchProgram() {
  const response = await fetch("playground.bin");
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const bar = find("progress");
  bar.max = Number(response.headers.get("Content-Length")) || 1;
  const counter = new TransformStream({
    transform(chunk, output) {
      bar.value += chunk.length;
      output.enqueue(chunk);
    },
  });
  const program = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return new Response(program, { headers: { "Content-Type": "application/wasm" } });
}

async function openFiles(files) {
  if (files.length === 0) return;
  const all = new Blob(files);
  if (all.size > MOST_FILE_BYTES) return say("The playground opens files of up to 64 MB.", "failed");
  const contents = new Uint8Array(await all.arrayBuffer());
  playground.open_files(files.map((file) => file.name), Uint32Array.from(files, (file) => file.size), contents);
}

if (!document.createElement("canvas").getContext("webgl2")) {
  throw new Error("This browser has no WebGL2. Try another one.", { cause: "browser" });
}
// A browser's device mode leaves this size at the real pixel ratio. Without it, the window's size follows `devicePixelRatio`.
delete ResizeObserverEntry.prototype.devicePixelContentBoxSize;
await start({ module_or_path: await fetchProgram() });

addEventListener("hashchange", () => playground.open_link(page.link()));
addEventListener("beforeunload", (event) => hasLink || event.preventDefault());
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  openFiles([...event.dataTransfer.files]);
});
find("#open").onclick = () => find("#files").click();
find("#files").onchange = ({ target }) => openFiles([...target.files]).finally(() => (target.value = ""));
find("#download").onclick = playground.ask_for_download;
find("#share").onclick = copyLink;
// The keys belong to the playground, and not to the button that was last pressed.
find("footer").onclick = ({ detail: isByPointer }) => isByPointer && find("canvas").focus();
