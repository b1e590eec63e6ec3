/** An element with a class of the inspector's. Text always goes in as text. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  name: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  if (name) node.className = `cupola-${name}`;
  node.append(...children);
  return node;
}

export function withAttributes<Node extends Element>(node: Node, attributes: Record<string, string | number>): Node {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return node;
}

/** Leaves the same text alone, so that a selection survives and a screen reader does not repeat it. */
export function setText(node: Node, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}

/** Returns a function that fills `parent` from its data, unless that is the same as last time. */
export function redrawing<Data>(parent: Element, draw: (data: Data) => Node[]): (data: Data) => void {
  let drawn: string | undefined;
  return (data) => {
    const text = JSON.stringify(data);
    if (text !== drawn) parent.replaceChildren(...draw(data));
    drawn = text;
  };
}

export function definitions(pairs: Record<string, unknown>): Node[] {
  return Object.entries(pairs).flatMap(([key, value]) => [
    element('dt', '', key),
    element('dd', '', String(value ?? 'none')),
  ]);
}
