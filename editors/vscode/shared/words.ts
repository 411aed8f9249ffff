/** "1 block", "1,200 blocks". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount.toLocaleString("en")} ${amount === 1 ? noun : plural}`;
}

/** Cuts the middle out of a long name: compilers put what tells names apart at either end. */
export function shorten(text: string, limit: number): string {
  const letters = Array.from(text);
  if (letters.length <= limit) return text;
  const half = Math.floor((limit - 1) / 2);
  return `${letters.slice(0, half).join("")}…${letters.slice(-half).join("")}`;
}

/** "a, b and 3 more". `total` counts also the names that are not given. */
export function listed(names: string[], limit: number, total = names.length): string {
  const shown = names.slice(0, limit);
  return shown.join(", ") + (total > shown.length ? ` and ${total - shown.length} more` : "");
}

/** In a status bar item or a list to pick from, `$(name)` is an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

/** In a notification, `[text](command:name)` is a link, and nothing escapes it. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}
