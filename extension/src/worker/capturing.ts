// Runs the capture scripts on the sites that are on, and takes their events.

export function keepCapturing(): void {}
