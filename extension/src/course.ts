/** Puts the course and the manual where the server can open them. */
import { type Contents, ServerConnection } from '@jupyterlab/services';

/** Where a checkout has the lessons, and where copies go otherwise. Both count from the server's root. */
const CHECKOUT_FOLDER = 'tutorials';
const COPY_FOLDER = 'cupola-course';

/** The same path in a checkout and in a copy. */
const MANUAL_INDEX = 'docs/README.md';

/** Set by the bundler: the address of the extension's own files. */
declare const __webpack_public_path__: string;

/** Lists each folder once. Asking for a file that is absent would put a warning in the server's log. */
function lookingInto(contents: Contents.IManager): (path: string) => Promise<boolean> {
  const listings = new Map<string, Promise<Contents.IModel>>();
  return async function exists(path): Promise<boolean> {
    const folder = path.slice(0, Math.max(0, path.lastIndexOf('/')));
    if (folder && !(await exists(folder))) return false;
    if (!listings.has(folder)) listings.set(folder, contents.get(folder));
    const { type, content } = await listings.get(folder)!;
    return type === 'directory' && (content as Contents.IModel[]).some((entry) => entry.path === path);
  };
}

async function fetchCourse({ serverSettings }: Contents.IManager): Promise<[path: string, base64: string][]> {
  const url = new URL(`${__webpack_public_path__}course.json`, location.href).href;
  const response = await ServerConnection.makeRequest(url, {}, serverSettings);
  if (!response.ok) throw new Error('the extension came without the lessons; run `cupola setup` and `cupola install`');
  return response.json();
}

/** Writes the files that are missing, and returns the path of the first lesson or of the manual's index. */
export async function provide(part: 'course' | 'manual', contents: Contents.IManager): Promise<string> {
  const files = await fetchCourse(contents);
  const exists = lookingInto(contents);
  const [first] = files.find(([path]) => path.endsWith('.ipynb'))!;
  const lesson = `${CHECKOUT_FOLDER}/${first}`;
  const [inCheckout, inCopy] = part === 'course' ? [lesson, first] : [MANUAL_INDEX, MANUAL_INDEX];
  if ((await exists(lesson)) && (await exists(inCheckout))) return inCheckout;
  const copies = files.map(([file, content]) => [`${COPY_FOLDER}/${file}`, content]);
  const folders = copies.flatMap(([path]) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index)));
  for (const folder of new Set(folders))
    if (!(await exists(folder))) await contents.save(folder, { type: 'directory' });
  await Promise.all(
    copies.map(
      async ([path, content]) =>
        (await exists(path)) || contents.save(path, { type: 'file', format: 'base64', content }),
    ),
  );
  return `${COPY_FOLDER}/${inCopy}`;
}
