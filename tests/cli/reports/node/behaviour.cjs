// node behaviour.cjs STORY CROWDED: the drift pages of the known history, and of one with 30 open findings.
const assert = require("node:assert/strict");

const files = (page) => page.locator("#findings tbody tr:visible .where").allInnerTexts();
const [HIGH, MEDIUM] = ["CLAUDE.md:3", "library/page.md"];

async function sortsAndFilters(page) {
  assert.deepEqual(await files(page), [HIGH, MEDIUM]);
  await page.getByRole("button", { name: "Severity" }).click();
  assert.deepEqual(await files(page), [MEDIUM, HIGH]);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.deepEqual(await files(page), [HIGH, MEDIUM]);
  await page.keyboard.press("Space");
  assert.deepEqual(await files(page), [MEDIUM, HIGH]);
  assert.equal(await page.locator("th[aria-sort=descending]").innerText(), "File");

  await page.getByRole("searchbox").click();
  await page.keyboard.type("REWORK c.rs");
  assert.deepEqual(await files(page), [HIGH]);
  assert.equal(await page.locator("#findings .status").innerText(), "1 of 2 match");
  await page.getByRole("searchbox").clear();
  await page.keyboard.press("Tab");
  await page.keyboard.press("m");
  assert.deepEqual(await files(page), [MEDIUM]);
  await page.getByLabel("Rule").selectOption("invalid-path-reference");
  assert.deepEqual(await files(page), []);
}

async function namesCommits(page) {
  const tip = () => page.locator(".tip").innerText();
  await page.locator(".steps rect").first().hover();
  assert.match(await tip(), /20 Jan 2026: 2 opened\nCommit [0-9a-f]{10}, by Author\nTidy up/);
  await page.mouse.move(0, 0);
  await page.keyboard.press("Tab");
  assert.match(await tip(), /Prepare/);
  await page.keyboard.press("ArrowLeft");
  assert.match(await tip(), /by Other/);
}

async function unfolds(page) {
  assert.equal((await files(page)).length, 20);
  await page.getByRole("button", { name: "Age" }).click();
  assert.equal((await files(page))[0], "library/page-0.md");
  await page.emulateMedia({ media: "print" });
  assert.equal((await files(page)).length, 30);
  await page.emulateMedia({ media: "screen" });
  await page.getByRole("button", { name: "Show all 30" }).click();
  assert.equal((await files(page)).length, 30);
}

async function needsNoScript(page) {
  const [plot, layer] = await Promise.all([".plot", ".layer.medium"].map((part) => page.locator(part).boundingBox()));
  assert.ok(layer.width > 500 && layer.height > 100, "the chart is drawn");
  assert.ok(plot.y + plot.height < 800, "the chart is on the first screen");
  assert.match(await page.locator(".steps title").first().textContent(), /Commit [0-9a-f]{10}/);
  assert.equal((await files(page)).length, 30);
  assert.equal(await page.getByRole("searchbox").count(), 0);
  await page.locator("summary").click();
  assert.equal(await page.locator(".lanes rect:visible").count(), 30);
}

require("./chromium.cjs")(async (open) => {
  const [story, crowded] = process.argv.slice(2);
  const cases = [[namesCommits, story], [sortsAndFilters, story], [unfolds, crowded], [needsNoScript, crowded, { javaScriptEnabled: false }]];
  for (const [check, file, options] of cases) {
    const page = await open(file, options);
    await check(page);
    assert.deepEqual(page.faults, []);
  }
  console.log("all work");
});
