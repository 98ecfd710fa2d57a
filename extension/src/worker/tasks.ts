// Runs the daemon's tasks, one tab at a time.

export function keepRunningTasks(): void {}
