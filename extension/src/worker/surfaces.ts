// The toolbar button, its badge, the side panel and the shelf.

import { keepFindingAlike } from "./alike";
import { keepShelf } from "./shelf";
import { keepToolbar } from "./toolbar";
import { keepWelcoming } from "./welcome";

export function keepSurfaces(): void {
  keepToolbar();
  keepWelcoming();
  keepFindingAlike();
  keepShelf();
}
