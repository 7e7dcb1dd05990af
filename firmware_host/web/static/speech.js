// Decides what is said next, and what is cut short. speaker.py has the same rules.

/** @typedef {{words: string, kind?: string}} Phrase */
/** @typedef {{say: (words: string, onEnd?: () => void) => void, hush: () => void}} Voice */

/** Some browsers never report the end of a phrase, so none is waited for beyond this. */
const PATIENCE_MS = 10000;

export class Speech {
  /** @type {Phrase | null} */
  #explanation = null;
  /**
   * The latest count, which is waiting for an explanation to end.
   * @type {Phrase[]}
   */
  #held = [];

  /** @param {Voice} voice */
  constructor(voice) {
    this.voice = voice;
  }

  /** @param {{cuts: boolean, phrases: Phrase[]}} speech One moment's. */
  add({ cuts, phrases }) {
    if (this.#explanation && phrases.length && phrases.every(({ kind }) => kind === "count")) {
      this.#held = phrases;
      return;
    }
    this.#held = [];
    if (cuts) {
      this.#explanation = null;
      this.voice.hush();
    }
    for (const phrase of phrases) {
      if (phrase.kind === "explanation") this.#explain(phrase);
      else this.voice.say(phrase.words);
    }
  }

  /** @param {Phrase} phrase */
  #explain(phrase) {
    const end = () => {
      if (this.#explanation !== phrase) return;
      this.#explanation = null;
      for (const { words } of this.#held.splice(0)) this.voice.say(words);
    };
    this.#explanation = phrase;
    setTimeout(end, PATIENCE_MS);
    this.voice.say(phrase.words, end);
  }
}
