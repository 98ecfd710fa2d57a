// The page for an unknown address has only what every page has.

import "./shell.js";
