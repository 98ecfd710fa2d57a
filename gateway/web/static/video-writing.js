// A form that says something in the user's name. The words stay in it until the platform has confirmed them.

import { call, newId, sentence } from "./api.js";
import { part } from "./dom.js";
import { onSubmit } from "./shell.js";

/** @param {HTMLFormElement} form @param {"comment" | "message"} kind @param {Record<string, string>} aim */
export function sendFrom(form, kind, aim) {
  const [outcome, told] = [".outcome", ".outcome span"].map((name) => part(name, form));
  onSubmit(form, async () => {
    const request = { ...aim, ...Object.fromEntries(new FormData(form)) };
    // The same words keep their id, even through a reload, so trying again never says them twice.
    const key = `writing:${kind}:${JSON.stringify(request)}`;
    const request_id = sessionStorage.getItem(key) ?? newId();
    sessionStorage.setItem(key, request_id);
    outcome.hidden = false;
    told.textContent = "…";
    const write = await call(`/writes/${kind}`, { ...request, request_id }).catch(sentence);
    told.textContent = write.sentence ?? write;
    if (["sent", "refused", "undelivered"].includes(write.state)) sessionStorage.removeItem(key);
    if (write.state === "sent") form.reset();
  });
}
