// Makes Node load the addons from SANITIZED_ADDONS in place of the ordinary ones.
const { dlopen } = process;

process.dlopen = (module, path, ...flags) => {
  const [name] = /cupola_(core|cuda)\.node$/.exec(path) ?? [];
  return dlopen(module, name ? `${process.env.SANITIZED_ADDONS}/${name}` : path, ...flags);
};
// Compilers and the kernel runner are not under test.
delete process.env.LD_PRELOAD;
