export { fromfile, load, save, savez, savez_compressed } from './binary.js';
export * from './savetxt.js';
export * from './text.js';
export { load_safetensors, safetensors_metadata, save_safetensors } from './safetensors.js';
