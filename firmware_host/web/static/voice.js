// The browser's speech. iOS allows none until some has been started from within a tap.

import { language, t } from "./phrases.js";

const MUTED = "tableref-muted";

export class Voice {
  available = "speechSynthesis" in window;
  unlocked = false;
  chosen = null;
  tableSpeaks = false;

  constructor(onChange) {
    this.onChange = onChange;
    withStorage((storage) => (this.chosen = storage.getItem(MUTED)));
    // These run after the sound button's own handler, so a first tap there unmutes.
    for (const gesture of ["click", "touchend", "keyup"]) {
      addEventListener(gesture, (event) => {
        if (gesture === "click" || !event.target.closest?.("#sound")) this.#unlock();
      });
    }
  }

  get muted() {
    return this.chosen ? this.chosen === "yes" : this.tableSpeaks;
  }

  get on() {
    return this.unlocked && !this.muted;
  }

  toggle() {
    this.chosen = this.on ? "yes" : "no";
    withStorage((storage) => storage.setItem(MUTED, this.chosen));
    this.#unlock();
    this.hush();
    this.say(t("page.hello"));
    this.onChange();
  }

  say(words, onEnd) {
    if (!this.on) return onEnd?.();
    const utterance = new SpeechSynthesisUtterance(words);
    utterance.onend = utterance.onerror = onEnd;
    // Some voices send their text to a server, and ours has children's names in it.
    const own = speechSynthesis.getVoices().filter((voice) => voice.localService);
    const wanted = language === "en" ? "en-GB" : language;
    const voice = [
      ...navigator.languages.filter((tag) => tag.startsWith(`${language}-`)),
      wanted,
      language,
    ]
      .map((lang) => own.find((each) => each.lang.startsWith(lang)))
      .find(Boolean);
    if (voice) utterance.voice = voice;
    utterance.lang = voice?.lang ?? wanted;
    speechSynthesis.speak(utterance);
  }

  hush() {
    if (this.unlocked) speechSynthesis.cancel();
  }

  #unlock() {
    // The end of a scroll, or the Tab key, does not count as a tap.
    if (this.unlocked || !this.available || navigator.userActivation?.isActive === false) return;
    this.unlocked = true;
    speechSynthesis.speak(new SpeechSynthesisUtterance(""));
    this.onChange();
  }
}

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // Storage is blocked, so the choice lasts only as long as the page.
  }
}
