// The toolbar button, its badge, the side panel and the shelf.

export function keepSurfaces(): void {}
