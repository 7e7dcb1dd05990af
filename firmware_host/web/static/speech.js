// Says the phrases that the table sends with its events.

/** @typedef {{words: string, waits?: boolean} | null} Phrase */

/**
 * @param {{say: (words: string) => void, hush: () => void}} voice
 * @param {{event: string}[]} events
 * @param {Phrase[]} phrases One for each event.
 */
export function announce(voice, events, phrases) {
  const names = events.map(({ event }) => event);
  if (names.some((name, index) => name !== "fault" && !phrases[index]?.waits)) voice.hush();
  // A correction may arrive in the same message as what it corrects.
  const corrected = Math.max(
    names.lastIndexOf("move_undone"),
    names.lastIndexOf("state_corrected"),
  );
  for (const [index, phrase] of phrases.entries()) {
    const stands = index >= corrected && names.lastIndexOf(names[index]) === index;
    if (phrase && stands) voice.say(phrase.words);
  }
}
