// Plays the site as a visitor would. `web/test` runs it.

import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inflateSync } from "node:zlib";
import puppeteer from "puppeteer-core";

const [name, executablePath, shots, nativeChecksum] = process.argv.slice(2);
const isChrome = name === "chrome";
const scratch = mkdtempSync(join(tmpdir(), "playground-"));
const TYPES = { ".html": "text/html", ".js": "text/javascript" };
const DESKTOP = { width: 1280, height: 764 };
const PHONE = { width: 390, height: 760, deviceScaleFactor: 2, hasTouch: true };

// Where the controls are, in the window.
const ON_DESKTOP = { Search: [40, 55], Learn: [100, 55], Build: [153, 55], Crowds: [215, 55], Undo: [359, 19] };
const ON_PHONE = { Search: [40, 417], Learn: [100, 417], Build: [153, 417], Crowds: [215, 417], Menu: [30, 19] };
const [MAZE, FENCE, BIG_CAVE, BRIDGES] = [[195, 111], [53, 280], [217, 268], [172, 111]];

let missing;
const server = createServer((request, response) => {
  const file = join("site", basename(request.url) || "index.html");
  if (!existsSync(file) || basename(file) === missing) return response.writeHead(404).end();
  response.setHeader("Content-Type", TYPES[extname(file)] ?? "application/octet-stream").end(readFileSync(file));
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const site = `http://127.0.0.1:${server.address().port}/`;

const chrome = {
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", ...(process.getuid() === 0 ? ["--no-sandbox"] : [])],
  downloadBehavior: { policy: "allow", downloadPath: scratch },
};
const firefox = {
  headless: false,
  extraPrefsFirefox: { "webgl.force-enabled": true, "browser.download.folderList": 2, "browser.download.dir": scratch, "browser.download.alwaysOpenPanel": false },
};
const browser = await puppeteer.launch({ browser: name, executablePath, ...(isChrome ? chrome : firefox) });
let page;
let log = [];
// The upper left corner of the map in the window, and the side of a cell.
let frame;
const errors = [];

async function eventually(what, isTrue) {
  for (const deadline = Date.now() + 60_000; !(await isTrue()); await sleep(200)) {
    if (Date.now() > deadline || errors.length > 0) {
      await shoot("failure");
      assert.fail(`never true: ${what}\n${[...log, ...errors].join("\n")}`);
    }
  }
}

// Forgets the log up to there, so that the next wait is for something new.
async function logged(text) {
  await eventually(text, () => log.some((line) => line.includes(text)));
  return log.splice(0, log.findIndex((line) => line.includes(text)) + 1).pop();
}

function hear(line) {
  const fit = line.text().match(/the map begins at \[(.*), (.*)\], with cells of ([\d.]+)/);
  frame = fit?.slice(1).map(Number) ?? frame;
  (line.text().includes("%cERROR") || line.text().includes("panicked") ? errors : log).push(line.text());
}

async function loaded() {
  await page.waitForSelector("#loading", { hidden: true, timeout: 90_000 });
  await logged("showing a map");
  await frames(8);
}

async function visit(url, viewport) {
  await page?.close();
  [page, log] = [await browser.newPage(), []];
  page.on("pageerror", (error) => errors.push(error.message)).on("console", hear);
  await page.setViewport(viewport);
  await page.goto(url);
}

// Software rendering has few frames a second, so each part of a gesture waits for some.
const frames = (count = 3) => page.evaluate(async (left) => { while (left-- > 0) await new Promise(requestAnimationFrame); }, count);
const pixel = (x, y) => [frame[0] + (x + 0.5) * frame[2], frame[1] + (y + 0.5) * frame[2]].map(Math.round);
const shoot = (what) => page.screenshot({ path: join(shots, `${name}-${what}.png`) });
const open = async (...files) => (await page.$("#files")).uploadFile(...files.map((file) => join(file.startsWith("/") ? "" : process.cwd(), file)));

async function drag(button, ...points) {
  for (const [index, point] of points.entries()) {
    await page.mouse.move(...point).then(() => frames());
    if (index === 0) await page.mouse.down({ button }).then(() => frames());
  }
  await page.mouse.up({ button }).then(() => frames(6));
}

// A long press is no click.
async function click(point) {
  await page.mouse.move(...point).then(() => frames());
  await page.mouse.click(...point).then(() => frames(6));
}

async function tap(point) {
  await page.touchscreen.tap(...point).then(() => frames(6));
}

// What the address holds.
async function scene() {
  const link = await page.evaluate(() => location.hash.slice(3));
  return link && JSON.parse(inflateSync(Buffer.from(link, "base64url")));
}
const walls = async () => (await scene()).grid?.runs.reduce((sum, [count, isWall]) => sum + count * isWall, 0);

async function drawAndReload() {
  await visit(site, DESKTOP).then(loaded);
  assert.equal(await page.evaluate(async () => (await import("./playground.js")).checksum()), Number(nativeChecksum));
  await click(pixel(32, 6));
  await logged("arrived at [32, 6]");
  const before = await walls();
  await drag("right", pixel(16, 17), pixel(22, 17));
  const [drawn, count] = [await scene(), await walls()];
  assert(count > before);
  await page.reload().then(loaded);
  await logged("arrived at [32, 6]");
  await click(pixel(32, 8));
  assert.deepEqual((await scene()).grid.runs, drawn.grid.runs);

  await click(ON_DESKTOP.Build);
  await click(MAZE);
  await eventually("a maze", async () => (await walls()) > 2 * count);
  await click(ON_DESKTOP.Undo);
  await eventually("the drawing again", async () => (await walls()) === count);
}

async function drawFence() {
  await click(FENCE);
  await drag("right", pixel(10, 3), pixel(10, 8), pixel(10, 13));
  const fences = (await scene()).grid.additions.barriers;
  assert(fences.length >= 9 && fences.every(([[x, y], [otherX, otherY]]) => x !== otherX && y === otherY), JSON.stringify(fences));
}

async function changeMapUnderCrowd() {
  await click(ON_DESKTOP.Crowds);
  await click(BIG_CAVE);
  await logged("a crowd of 3000");
  await click(ON_DESKTOP.Build);
  await click(MAZE);
  await logged("a crowd of 0");
  await click(ON_DESKTOP.Crowds);
  await click(BRIDGES);
  await logged("a crowd of 98");
  await frames(30);
  for (const tab of ["Crowds", "Search", "Learn", "Build"]) await click(ON_DESKTOP[tab]).then(() => shoot(`desktop-${tab}`));
}

async function openFiles() {
  await open("../assets/maps/garden.tsx", "../assets/maps/garden.tmx");
  await logged("showing a map of [20, 11");
  await page.click("#download");
  await eventually("a download", () => existsSync(join(scratch, "map.txt")));
  await eventually("all of it", () => /^([#.1-9]{20}\n){11}$/.test(readFileSync(join(scratch, "map.txt"), "utf8")));
  assert.equal(await page.evaluate(() => document.activeElement.id), "playground");

  const doubtful = join(scratch, "garden.tmx");
  writeFileSync(doubtful, readFileSync("../assets/maps/garden.tmx", "utf8").replace('"Walls"', '"Trees"'));
  await open("../assets/maps/garden.tsx", doubtful);
  await logged("Pick a reading");
  await frames(6).then(() => shoot("readings"));

  const markup = join(scratch, "<img src=x onerror=console.error(1)>.csv");
  writeFileSync(markup, "<b>0,0\n0,?");
  await open(markup);
  await logged("onerror=console.error(1)>.csv");
  assert.equal(await page.$("img, b"), null);
  await frames(6).then(() => shoot("bad-file"));
}

async function openLinks() {
  // The fixture is never rewritten.
  const old = readFileSync("link-1.txt", "utf8").trim();
  for (const [link, outcome] of [[old.slice(0, -9), "cut short"], ["<img src=x>", "cut short"], [old, "arrived at [18, 9]"]]) {
    await page.evaluate((text) => (location.hash = text), link);
    await logged(outcome);
  }
}

async function playOnPhone() {
  await visit(site, PHONE).then(loaded);
  assert(Math.abs(frame[2] * 37 - (PHONE.width - 20)) < 2, `the map has cells of ${frame[2]} at a pixel ratio of 2`);
  await tap(pixel(32, 6));
  await logged("arrived at [32, 6]");

  const [x, y] = pixel(18, 12);
  const first = await page.touchscreen.touchStart(x - 20, y);
  await sleep(400).then(() => frames());
  const second = await page.touchscreen.touchStart(x + 20, y);
  for (const span of [30, 45, 60]) await first.move(x - span, y).then(() => second.move(x + span, y)).then(() => frames());
  await second.end().then(() => frames()).then(() => first.end());
  assert(Number((await logged("pinched to cells of")).match(/cells of ([\d.]+)/)[1]) > 1.5 * frame[2]);
  await frames(6);
  assert.deepEqual((await scene()).goal, [32, 6]);

  await tap(ON_PHONE.Menu);
  for (const tab of ["Search", "Build", "Crowds", "Learn"]) await tap(ON_PHONE[tab]).then(() => shoot(`phone-${tab}`));
  await tap([50, 638]);
  await logged("showing a map");
  await frames(30).then(() => shoot("phone-lesson"));
  assert(frame[2] > 12, `the lesson has cells of ${frame[2]}`);
}

// It comes last, since a browser may log the missing file as an error.
async function missPart() {
  missing = "playground.js";
  await visit(site, DESKTOP);
  await page.waitForSelector("#loading.failed #retry", { visible: true });
}

try {
  for (const part of [drawAndReload, drawFence, changeMapUnderCrowd, openFiles, openLinks, playOnPhone, missPart]) {
    assert.deepEqual(errors, []);
    await part();
    console.log(`${name}: ${part.name} works`);
  }
} finally {
  await browser.close();
  server.close();
}
