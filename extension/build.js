// Builds the extension for Chromium and for Firefox: `node extension/build.js [FOLDER]`.

import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { manifest } from "./manifest.js";

const here = fileURLToPath(new URL(".", import.meta.url));
const output = process.argv[2] ?? join(here, "dist");
const sitesFolder = join(here, "src", "sites");
// The extension's pages have the web app's look.
const borrowed = ["style.css", "forms.css", "mark.svg"];

/** `import sites from "all-sites"` gives every adapter, so that no other file names one. @type {import("esbuild").Plugin} */
const allSites = {
  name: "all-sites",
  setup(bundler) {
    bundler.onResolve({ filter: /^all-sites$/ }, ({ path }) => ({ path, namespace: "all-sites" }));
    bundler.onLoad({ filter: /./, namespace: "all-sites" }, async () => {
      const files = (await readdir(sitesFolder)).sort();
      const imports = files.map((file, n) => `import site${n} from "./${file}";`);
      const listed = `export default [${files.map((_, n) => `site${n}`)}];`;
      return { contents: [...imports, listed].join("\n"), resolveDir: sitesFolder };
    });
  },
};
/** @type {import("esbuild").BuildOptions} */
const bundling = { bundle: true, target: "es2022", charset: "utf8", plugins: [allSites] };

async function loadSites() {
  const contents = 'export { default } from "all-sites";';
  const built = await build({ ...bundling, stdin: { contents, resolveDir: here }, format: "esm", write: false });
  return (await import(`data:text/javascript,${encodeURIComponent(built.outputFiles[0]?.text ?? "")}`)).default;
}

const project = await readFile(join(here, "..", "pyproject.toml"), "utf8");
const version = /^version = "(.+)"/m.exec(project)?.[1] ?? "";
const sites = await loadSites();
for (const browser of /** @type {const} */ (["chromium", "firefox"])) {
  const outdir = join(output, browser);
  await rm(outdir, { recursive: true, force: true });
  await build({ ...bundling, entryPoints: ["src/entries/*.ts"], absWorkingDir: here, outdir });
  await cp(join(here, "static"), outdir, { recursive: true });
  for (const file of borrowed) await cp(join(here, "..", "gateway", "web", "static", file), join(outdir, file));
  await writeFile(join(outdir, "manifest.json"), JSON.stringify(manifest(browser, version, sites), null, 2));
}
