// The General settings page.

import "./shell.js";
