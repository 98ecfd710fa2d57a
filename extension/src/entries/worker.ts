// The background worker. The browser wakes it only for listeners that were added as it loaded.

import { keepCapturing } from "../worker/capturing";
import { keepConnected } from "../worker/link";
import { keepSending } from "../worker/outbox";
import { keepSurfaces } from "../worker/surfaces";
import { keepRunningTasks } from "../worker/tasks";

keepSending();
keepCapturing();
keepRunningTasks();
keepSurfaces();
keepConnected();
