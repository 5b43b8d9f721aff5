// Mouse, touch and keys on a layer of buttons, all as moves to a pixel.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEP_PX = 4;
const SHIFT_STEP_PX = 24;
const SLOP_PX = 3; // a tap that wobbles only selects

export function watchGestures(layer, { positionOf, grab, move, remove }) {
  let drag = null;

  layer.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button !== 0) return;
    const button = nearest(layer.children, event);
    grab();
    button.focus({ preventScroll: true, focusVisible: false });
    button.setPointerCapture(event.pointerId);
    drag = { button, pointer: event.pointerId, from: positionOf(button), start: [event.pageX, event.pageY] };
  });

  // Or the browser would focus the topmost button, which may not be the nearest.
  layer.addEventListener("mousedown", (event) => event.preventDefault());

  layer.addEventListener("pointermove", (event) => {
    if (event.pointerId !== drag?.pointer || event.target !== drag.button) return;
    const shift = [event.pageX - drag.start[0], event.pageY - drag.start[1]];
    drag.moving ||= Math.hypot(...shift) >= SLOP_PX;
    if (drag.moving) move(drag.button, drag.from.map((value, axis) => value + shift[axis]));
  });

  // On the document, which gets the event when the button has been removed.
  document.addEventListener("lostpointercapture", (event) => {
    if (event.pointerId === drag?.pointer) drag = null;
  });

  layer.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const arrow = ARROWS[event.key];
    const step = event.shiftKey ? SHIFT_STEP_PX : STEP_PX;
    if (arrow) move(event.target, positionOf(event.target).map((value, axis) => value + step * arrow[axis]));
    else if (event.key === "Delete" || event.key === "Backspace") remove();
    else return;
    event.preventDefault();
  });
}

/** Targets are finger-sized and overlap, so the one on top is often not the one meant. */
function nearest(buttons, { clientX, clientY }) {
  const distances = Array.from(buttons, (button) => {
    const { x, y, width, height } = button.getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
  });
  return buttons[distances.indexOf(Math.min(...distances))];
}
