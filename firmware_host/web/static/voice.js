// The browser's speech. iOS allows none until some has been started from within a tap.

import { language, t } from "./phrases.js";

const MUTED = "tableref-muted";

export class Voice {
  available = "speechSynthesis" in window;
  unlocked = false;
  chosen = null;
  tableSpeaks = false;

  constructor(onChange, onNoVoice) {
    this.onChange = onChange;
    this.onNoVoice = onNoVoice;
    if (this.available) {
      speechSynthesis.onvoiceschanged = () => onChange();
      speechSynthesis.getVoices(); // Some browsers begin their list only when they are asked.
    }
    withStorage((storage) => (this.chosen = storage.getItem(MUTED)));
    // These run after the sound button's own handler, so a first tap there unmutes.
    for (const gesture of ["click", "touchend", "keyup"]) {
      addEventListener(gesture, (event) => {
        if (gesture === "click" || !event.target.closest?.("#sound")) this.#unlock();
      });
    }
  }

  get muted() {
    if (!this.available || !localVoice()) return true;
    return this.chosen ? this.chosen === "yes" : this.tableSpeaks;
  }

  get on() {
    return this.unlocked && !this.muted;
  }

  toggle() {
    if (!localVoice()) return this.onNoVoice?.();
    this.chosen = this.on ? "yes" : "no";
    withStorage((storage) => storage.setItem(MUTED, this.chosen));
    this.#unlock();
    this.hush();
    this.say(t("page.hello"));
    this.onChange();
  }

  say(words, onEnd) {
    if (this.on) speak(words, onEnd);
    else onEnd?.();
  }

  hush() {
    if (this.unlocked) speechSynthesis.cancel();
  }

  #unlock() {
    // The end of a scroll, or the Tab key, does not count as a tap.
    if (this.unlocked || !this.available || navigator.userActivation?.isActive === false) return;
    this.unlocked = true;
    if (localVoice()) speak("");
    this.onChange();
  }
}

/**
 * The device's own voice for the page's language. Any other, the default included, may send its
 * text to a server, and ours has children's names in it.
 * @returns {SpeechSynthesisVoice | undefined}
 */
function localVoice() {
  const own = speechSynthesis.getVoices().filter((voice) => voice.localService);
  return [
    ...navigator.languages.filter((tag) => tag.startsWith(`${language}-`)),
    language === "en" ? "en-GB" : language,
    language,
  ]
    .map((lang) => own.find((each) => each.lang.startsWith(lang)))
    .find(Boolean);
}

/**
 * @param {string} words
 * @param {() => void} [onEnd]
 */
function speak(words, onEnd) {
  const utterance = new SpeechSynthesisUtterance(words);
  utterance.onend = utterance.onerror = onEnd;
  utterance.voice = localVoice();
  utterance.lang = utterance.voice.lang;
  speechSynthesis.speak(utterance);
}

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // Storage is blocked, so the choice lasts only as long as the page.
  }
}
