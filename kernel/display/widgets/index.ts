/** The `widgets` namespace, with ipywidgets' names. */
export { Layout } from './appearance.js';
export { Button, Checkbox, FloatSlider, HBox, IntSlider, Label, Text, VBox } from './controls.js';
export { Dropdown } from './dropdown.js';
export { interact } from './interact.js';
export { Output } from './output-widget.js';
export type { Change, Widget } from './widget.js';
