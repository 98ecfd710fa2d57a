// The chat apps page. On any other device than this computer, it only says where to go.

import "./shell.js";

if (document.querySelector("#managing")) await import("./channel-managing.js");
