// Shown in place of a page that could not be fetched. It tries again when the user comes back to it.

addEventListener("online", () => location.reload());
document.addEventListener("visibilitychange", () => document.hidden || location.reload());
