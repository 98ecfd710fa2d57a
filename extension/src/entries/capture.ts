// The kernel, in the extension's own world within a page.

import { runKernel } from "../capture/kernel";
import { runOnce } from "../capture/once";

runOnce("capture", runKernel);
