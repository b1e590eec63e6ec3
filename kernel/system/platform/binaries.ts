/** Which machine code this system runs. */

/** Names the folder of a package's prebuilt binaries. */
export const TARGET = `${process.platform}-${process.arch}`;

/** Such as `glibc 2.36`. */
export function describeCLibrary(): string {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return header.glibcVersionRuntime ? `glibc ${header.glibcVersionRuntime}` : 'another C library, such as musl';
}

export function requireSupportedSystem(): void {
  if (process.platform === 'linux') return;
  throw new Error(`Cupola runs only on Linux, and this is ${process.platform}; use a Linux container, or WSL`);
}
