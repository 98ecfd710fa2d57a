// The phone page. On this computer it lets other devices in, and on those it logs out.

import { call } from "./api.js";
import { part } from "./dom.js";
import { onPress } from "./shell.js";

if (document.querySelector("#managing")) {
  await import("./network.js");
} else {
  onPress(part("#log-out"), async () => {
    await call("/auth/logout", {});
    location.replace("/login");
  });
}
