import type { Site } from "../site";

export default {
  name: "linuxdo",
  label: { zh: "Linux.do", en: "Linux.do" },
  matches: ["https://linux.do/*"],
} satisfies Site;
