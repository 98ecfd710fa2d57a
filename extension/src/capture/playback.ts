// What was really played, and the pauses and seeks that the user made. Players make both by themselves too.

import type { Capture } from "./adapter";
import type { Input, Press } from "./input";
import type { Journey } from "./journey";
import { rounded } from "./text";

const AFTER_PRESS_MS = 1000;
// A drag is many seeks, and a change of quality is a pause that ends by itself.
const SETTLES_MS = 700;
const PAUSE_KEYS = /^( |k|MediaPlayPause)$/i;
const SEEK_KEYS = /^(ArrowLeft|ArrowRight|Home|End|[jl0-9])$/i;

type Player = NonNullable<Capture["player"]>;

export function watchPlayback(player: Player, input: Input, journey: Journey, signal: AbortSignal): void {
  const positions = new WeakMap<HTMLVideoElement, { atS: number; at: number }>();
  const spent = new WeakSet<Press>();
  const isOnBar = ({ path }: Press) => path.some((one) => one.matches(player.seekBar));
  const isOnPicture = (press: Press) => press.path.some((one) => one.matches(player.frame)) && !isOnBar(press);

  function on(type: string, hear: (video: HTMLVideoElement) => void): void {
    input.on([type], ({ target }) => {
      if (!(target instanceof HTMLVideoElement && target.closest(player.frame))) return;
      const view = journey.look()?.view;
      if (view && !(player.advert && document.querySelector(player.advert))) hear(target);
      else positions.delete(target);
    });
  }

  /** Each press explains one thing that the player does, at most. */
  function wasAsked(keys: RegExp, isPlace: (press: Press) => boolean): boolean {
    const press = input.pressWithin(AFTER_PRESS_MS);
    if (!press || spent.has(press)) return false;
    const fits = press.key ? keys.test(press.key) : isPlace(press);
    if (fits) spent.add(press);
    return fits;
  }

  /** Acts once things have settled, if the user is still on the same page. */
  function later(act: () => void): ReturnType<typeof setTimeout> {
    const { visit } = journey;
    return setTimeout(() => !signal.aborted && journey.look() === visit && act(), SETTLES_MS);
  }

  // The press that started it does not also explain a pause.
  on("play", () => wasAsked(PAUSE_KEYS, isOnPicture));
  on("playing", (video) => positions.set(video, { atS: video.currentTime, at: performance.now() }));

  on("timeupdate", (video) => {
    const { view } = journey.visit;
    const last = positions.get(video);
    const now = performance.now();
    if (video.seeking || !view) return;
    positions.set(video, { atS: video.currentTime, at: now });
    if (Number.isFinite(video.duration)) view.durationS = Math.round(video.duration);
    if (!last || video.paused || (document.hidden && (video.muted || !video.volume))) return;
    const playedS = video.currentTime - last.atS;
    if (playedS <= 0 || playedS > ((now - last.at) / 1000 + 0.5) * video.playbackRate) return;
    view.watchS = (view.watchS ?? 0) + playedS;
    input.activeAt = now;
  });

  on("pause", (video) => {
    if (video.ended || !wasAsked(PAUSE_KEYS, isOnPicture)) return;
    later(() => video.paused && journey.note("pause", { at_seconds: rounded(video.currentTime) }));
  });

  let seek: { visit: object; fromS: number | undefined; timer: ReturnType<typeof setTimeout> } | undefined;
  on("seeking", (video) => {
    const wasAtS = positions.get(video)?.atS;
    const toS = video.currentTime;
    positions.set(video, { atS: toS, at: performance.now() });
    if (!wasAsked(SEEK_KEYS, isOnBar)) return;
    clearTimeout(seek?.timer);
    const fromS = seek?.visit === journey.visit ? seek.fromS : wasAtS;
    const timer = later(() => {
      seek = undefined;
      journey.note("seek", { from_seconds: fromS && rounded(fromS), to_seconds: rounded(toS) });
    });
    seek = { visit: journey.visit, fromS, timer };
  });
}
