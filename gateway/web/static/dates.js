// Dates as a person would say them.

/** The year is given only if it is not this one. @param {string} when A moment, or a local day. */
export function day(when) {
  const date = new Date(when.includes("T") ? when : `${when}T12:00`);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString(document.documentElement.lang, { year, month: "short", day: "numeric" });
}

/** The day is given only if it is not today. @param {string} when */
export function moment(when) {
  const date = new Date(when);
  const time = date.toLocaleTimeString(document.documentElement.lang, { timeStyle: "short" });
  return date.toDateString() === new Date().toDateString() ? time : `${day(when)} ${time}`;
}
