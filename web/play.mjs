// Plays the site as a visitor would. `web/test` runs it.

import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import puppeteer from "puppeteer-core";

const [executablePath, shots, nativeChecksum] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), "playground-"));
const TYPES = { ".html": "text/html", ".js": "text/javascript" };

const server = createServer((request, response) => {
  const file = join("site", basename(request.url) || "index.html");
  if (!existsSync(file)) return response.writeHead(404).end();
  response.setHeader("Content-Type", TYPES[extname(file)] ?? "application/octet-stream").end(readFileSync(file));
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const site = `http://127.0.0.1:${server.address().port}/`;

const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", ...(process.getuid() === 0 ? ["--no-sandbox"] : [])];
const downloadBehavior = { policy: "allow", downloadPath: scratch };
const browser = await puppeteer.launch({ executablePath, args, downloadBehavior });
let page;
let log = [];
const errors = [];

async function eventually(what, isTrue) {
  for (const deadline = Date.now() + 90_000; !(await isTrue()); await sleep(200)) {
    assert(Date.now() < deadline && errors.length === 0, `never true: ${what}\n${[...log, ...errors].join("\n")}`);
  }
}

// Forgets the log up to there, so that the next wait is for something new.
async function logged(text) {
  await eventually(text, () => log.some((line) => line.includes(text)));
  log = [];
}

async function visit(url, viewport) {
  await page?.close();
  page = await browser.newPage();
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (line) => (line.type() === "error" || line.text().includes("%cERROR") ? errors : log).push(line.text()));
  await page.setViewport(viewport);
  await page.goto(url);
  await page.waitForSelector("#loading", { hidden: true, timeout: 90_000 });
  // A picture of one colour packs into a few kilobytes.
  await eventually("a picture", async () => (await page.screenshot()).length > viewport.width * viewport.height / 14);
  await sleep(1500);
}

// Slowly, since software rendering has few frames a second.
async function click(x, y) {
  await page.mouse.move(x, y);
  await sleep(500);
  await page.mouse.click(x, y, { delay: 500 });
  await sleep(500);
}

const shoot = (name) => page.screenshot({ path: join(shots, `${name}.png`) });
const open = async (...files) => (await page.$("#files")).uploadFile(...files);

async function copyLink() {
  await page.evaluate(() => history.replaceState(null, "", "/"));
  await page.click("#share");
  await eventually("a link", () => page.url().includes("#"));
  return page.url();
}

try {
  // With the bar at the bottom, the canvas is as big as the native window.
  const desktop = { width: 1280, height: 764 };
  await visit(site, desktop);
  await click(1122, 214);
  await logged("arrived at [32, 6]");
  await shoot("arrived");
  assert.equal(await page.evaluate(async () => (await import("./playground.js")).checksum()), Number(nativeChecksum));

  await open("../assets/maps/garden.tsx", "../assets/maps/garden.tmx");
  await logged("opened a map of [20, 11]");
  await page.click("#download");
  await eventually("a download", () => existsSync(join(scratch, "map.txt")));
  assert.match(readFileSync(join(scratch, "map.txt"), "utf8"), /^([#.1-9]{20}\n){11}$/);
  await click(1188, 550);
  await logged("arrived at [18, 9]");
  const link = await copyLink();

  const markup = join(scratch, "<img src=x onerror=console.error(1)>.csv");
  writeFileSync(markup, "<b>0,0\n0,?");
  await open(markup);
  await logged("onerror=console.error(1)>.csv: ");
  assert.equal(await page.$("img, b"), null);
  await shoot("bad-file");

  await visit(link, desktop);
  await logged("arrived at [18, 9]");
  for (const damaged of [link.slice(0, -9), `${site}#<img src=x>`]) {
    await page.evaluate((url) => (location.href = url), damaged);
    await logged("This link is damaged");
  }
  await shoot("bad-link");

  // The fixture is never rewritten.
  await page.evaluate((text) => (location.hash = text), readFileSync("link-1.txt", "utf8").trim());
  await logged("arrived at [18, 9]");

  await visit(site, { width: 400, height: 760, hasTouch: true, isMobile: true });
  await page.touchscreen.tap(331, 300);
  await logged("arrived at");
  await shoot("phone");
  assert.deepEqual(errors, []);
} finally {
  await browser.close();
  server.close();
}
