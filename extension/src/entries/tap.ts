// The tap, in the page's own world.

import { runOnce } from "../capture/once";
import { tap } from "../capture/tap";

runOnce("tap", tap);
