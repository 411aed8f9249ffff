// An editor gets to each state in its own time, so every check of one waits for it.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

/** Only a failing test uses this up. */
export const PATIENCE = 60_000;

/** How long one try may take, where a step that came too early is tried again. */
export const ONE_TRY = { timeout: 4000 };

/** Retries until `probe` stops throwing, and gives its result. */
export async function eventually(probe) {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      return await probe();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

/** The text on the screen, where the editor shows spaces as no-break spaces. */
export async function textOf(locator) {
  return (await locator.allInnerTexts()).join("\n").replaceAll("\u00a0", " ");
}

export function shows(locator, pattern) {
  return eventually(async () => assert.match(await textOf(locator), pattern));
}

export function lacks(locator, pattern) {
  return eventually(async () => assert.doesNotMatch(await textOf(locator), pattern));
}

export function numbers(locator, amount) {
  return eventually(async () => assert.equal(await locator.count(), amount));
}

export function equals(probe, expected) {
  return eventually(async () => assert.deepEqual(await probe(), expected));
}
