/** The `cupola` command. Each subcommand loads only what it needs: set-up runs before any addon exists. */
import { Command, Option } from 'commander';
import { loadAddon } from '../system/binaries.js';
import { dataDir, packageVersion } from '../system/paths.js';
import { messageOf } from '../cp/ir/errors.js';
import { endWhenOutputCloses } from './closed-pipe.js';
import type { Destination } from './install.js';

const program = new Command('cupola')
  .description('GPU array computing for TypeScript, in Jupyter')
  .version(packageVersion())
  .enablePositionalOptions();

const listOf = (parts: string[]): string => new Intl.ListFormat('en-GB').format(parts);

/** An installed package whose binaries are missing or do not load builds its own, and says so. */
async function provideBinaries(): Promise<void> {
  try {
    if (dataDir) loadAddon('core');
  } catch {
    (await import('./setup/index.js')).setupKernel();
  }
}

const withDestination = (command: Command): Command =>
  command
    .addOption(new Option('--user', "the user's Jupyter folder (the default)").conflicts(['sysPrefix', 'prefix']))
    .addOption(new Option('--sys-prefix', 'the active Python environment').conflicts('prefix'))
    .option('--prefix <dir>', 'DIR/share/jupyter');

program
  .command('lab')
  .description('set up, then open JupyterLab; other arguments go to JupyterLab')
  .argument('[args...]')
  .allowUnknownOption()
  .passThroughOptions()
  .action(async (args: string[]) => {
    (await import('./setup/index.js')).setup();
    (await import('./lab.js')).runLab(args);
  });

withDestination(
  program.command('install').description('add the kernel and the Lab extension to your own Jupyter'),
).action(async (destination: Destination) => {
  const { install, installForPython, resolveDestination } = await import('./install.js');
  const { isSetUp, setupKernel } = await import('./setup/index.js');
  const folder = resolveDestination(destination);
  if (!isSetUp()) setupKernel();
  console.log(`Installed ${listOf(install(folder, destination))} in ${folder}`);
  const site = installForPython(destination);
  if (site) console.log(`Installed the support for papermill and nbconvert in ${site}`);
});

withDestination(program.command('uninstall').description('remove what install added')).action(
  async (destination: Destination) => {
    const { resolveDestination, uninstallForPython, uninstallFrom } = await import('./install.js');
    const folder = resolveDestination(destination);
    const removed = uninstallFrom(folder);
    console.log(
      removed.length > 0 ? `Removed ${listOf(removed)} from ${folder}` : `Nothing of Cupola's is in ${folder}`,
    );
    const site = uninstallForPython(destination);
    if (site) console.log(`Removed the support for papermill and nbconvert from ${site}`);
  },
);

program
  .command('kernel')
  .description('run the kernel, as Jupyter does')
  .requiredOption('-f, --connection-file <file>', "Jupyter's connection file")
  // Some front ends add arguments that are meant for ipykernel.
  .allowExcessArguments()
  .action(async ({ connectionFile }: { connectionFile: string }) =>
    (await import('./kernel.js')).runKernel(connectionFile),
  );

program
  .command('run')
  .description('run a .ts file with cell syntax, or a notebook')
  .argument('<file>')
  .argument('[args...]', "the program's own arguments; for a notebook also -p NAME VALUE, and -r NAME TEXT")
  .allowUnknownOption()
  .passThroughOptions()
  .action(async (file: string, args: string[]) => {
    endWhenOutputCloses();
    await provideBinaries();
    await (await import('./run.js')).runFile([file, ...args]);
  });

/** The checker needs a copy of TypeScript that is loaded before the compiler's. */
const loadChecker = () => import('../cells/language/internals.js');

program
  .command('check')
  .description('type-check a project with array syntax, as tsc --noEmit would')
  .argument('[paths...]', 'tsconfig files, folders or source files; by default, the nearest tsconfig.json')
  .option('-p, --project <tsconfig>', 'a tsconfig file, or its folder')
  .action(async (paths: string[], { project }: { project?: string }) => {
    endWhenOutputCloses();
    await loadChecker();
    process.exitCode = (await import('../toolchain/check.js')).check(paths, project);
  });

program
  .command('build')
  .description('compile a project with array syntax to JavaScript, declarations and source maps')
  .option('-p, --project <tsconfig>', 'a tsconfig file, or its folder; by default, the nearest tsconfig.json')
  .option('--outDir <dir>', "in place of the project's outDir, which is dist by default")
  .action(async ({ project, outDir }: { project?: string; outDir?: string }) => {
    endWhenOutputCloses();
    await loadChecker();
    process.exitCode = (await import('../toolchain/build.js')).build(project, outDir);
  });

program
  .command('doctor')
  .description('check this machine, and say how to mend what is wrong')
  .option('--json', 'print JSON')
  .action(async ({ json = false }: { json?: boolean }) => {
    process.exitCode = (await (await import('./doctor/index.js')).doctor(json)) ? 0 : 1;
  });

program
  .command('setup')
  .description('install and build what is missing')
  .option('--cuda', "install NVIDIA's libraries even if no driver is found")
  .action(async (options: { cuda?: boolean }) => (await import('./setup/index.js')).setup(options));

try {
  await program.parseAsync();
} catch (error) {
  console.error(`cupola: ${messageOf(error)}`);
  process.exit(1);
}
