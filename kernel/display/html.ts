const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

/** Makes text safe inside an element or a quoted attribute, of HTML or SVG. */
export const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (character) => ENTITIES[character]);

/** Keeps JupyterLab's typesetter from reading what lies between dollar signs as mathematics. */
export const NO_MATHEMATICS = 'class="tex2jax_ignore mathjax_ignore"';
