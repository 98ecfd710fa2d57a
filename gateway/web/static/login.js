// The login page, for every device but this computer.

import { call, sentence } from "./api.js";
import { find, part, showText } from "./dom.js";
import { onSubmit } from "./shell.js";

const password = find("[name=password]", HTMLInputElement);

onSubmit(part("#log-in"), async () => {
  try {
    await call("/auth/login", { password: password.value });
    // Loading this page again leads on to wherever the user was going.
    location.reload();
  } catch (error) {
    showText(part("#refused"), sentence(error));
    password.select();
  }
});
