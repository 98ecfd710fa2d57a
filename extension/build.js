// Builds the extension for Chromium and for Firefox: `node extension/build.js [FOLDER]`.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { manifest } from "./manifest.js";

const here = fileURLToPath(new URL(".", import.meta.url));
const output = resolve(process.argv[2] ?? join(here, "dist"));
const sitesFolder = join(here, "src", "sites");
// The extension's pages have the web app's look.
const borrowed = ["style.css", "forms.css", "mark.svg"];
// Both ask to be in every copy, and idb is bundled.
const licences = { "LICENSE.txt": "LICENSE", "LICENSE-idb.txt": "node_modules/idb/LICENSE" };

/** A fresh checkout has no packages yet. */
async function installPackages() {
  const root = join(here, "..");
  const { devDependencies } = JSON.parse(await readFile(join(root, "package.json"), "utf8"));
  if (Object.keys(devDependencies).every((name) => existsSync(join(root, "node_modules", name)))) return;
  console.error("npm ci …");
  // On Windows, npm is a script that only a shell can run.
  const { status } = spawnSync("npm ci --include=dev --no-audit --no-fund", {
    cwd: root,
    shell: true,
    stdio: [0, 2, 2],
  });
  if (status !== 0) process.exit(1);
}

await installPackages();
const { build } = await import("esbuild");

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
  for (const [name, file] of Object.entries(licences)) await cp(join(here, "..", file), join(outdir, name));
  await writeFile(join(outdir, "manifest.json"), JSON.stringify(manifest(browser, version, sites), null, 2));
}
