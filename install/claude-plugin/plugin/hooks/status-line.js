// The plugin's one line under the prompt.

/** What there is to show. The first of these that isn't empty is shown. */
const lines = { step: "", jobs: "", away: "", pace: "" };

/** @param {import("./session.js").Engine} $ @param {Partial<typeof lines>} changes */
export function show($, changes) {
  const top = () => Object.values(lines).find(Boolean) ?? "";
  const before = top();
  Object.assign(lines, changes);
  if (top() !== before) $.ui.status(shown(top()) || undefined);
}

/**
 * Replaces control characters. The jar doesn't escape them in piped output, but this text goes on to a terminal.
 *
 * @param {string} text
 */
export function shown(text) {
  return text.replaceAll("\r\n", "\n").replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
}
