// Loads the playground, and passes files and links between it and the browser. Text only ever goes into `textContent`.

import start, * as playground from "./playground.js";

const MOST_FILE_BYTES = 64 * 2 ** 20;
const find = (selector) => document.querySelector(selector);
const say = (text) => (find("#status").textContent = text);

// What the playground calls.
window.page = {
  show() {
    find("#loading").hidden = true;
    document.querySelectorAll("button").forEach((button) => (button.disabled = false));
  },
  download(name, text) {
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },
  async share(link) {
    history.replaceState(null, "", `#${link}`);
    try {
      await navigator.clipboard.writeText(location.href);
      say("The link is copied.");
    } catch {
      say("The link is in the address bar.");
    }
  },
};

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
  if (all.size > MOST_FILE_BYTES) return say("The playground opens files of up to 64 MB.");
  const contents = new Uint8Array(await all.arrayBuffer());
  say("");
  playground.open_files(files.map((file) => file.name), Uint32Array.from(files, (file) => file.size), contents);
}

function openLink() {
  if (location.hash.length > 1) playground.open_link(location.hash.slice(1));
}

try {
  if (!document.createElement("canvas").getContext("webgl2")) throw new Error("this browser has no WebGL2");
  await start({ module_or_path: await fetchProgram() });
  openLink();
  addEventListener("hashchange", openLink);
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    openFiles([...event.dataTransfer.files]);
  });
  find("#open").onclick = () => find("#files").click();
  find("#files").onchange = ({ target }) => openFiles([...target.files]).finally(() => (target.value = ""));
  find("#download").onclick = playground.ask_for_download;
  find("#share").onclick = playground.ask_for_link;
} catch (error) {
  find("#step").textContent = `The playground could not start: ${error.message}.`;
  find("progress").hidden = true;
}
