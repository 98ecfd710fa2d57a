// The build supplies this module from the files in sites/.
declare module "all-sites" {
  const sites: import("./site").Site[];
  export default sites;
}
