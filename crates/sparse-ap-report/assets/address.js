// What the reader looks at is kept in the address, so that it can be linked to and Back returns to it.
//
// A state has the `kind` that the table lists, any `open` part and its marked `point`, the text to
// `find`, and the words under `PLAIN`.

import { kinds, names } from "./result.js";

const PLAIN = ["find", "sort", "page", "colour", "pick", "across", "up"];

// Whatever the address holds that the page does not know is left aside.
export function stateOfAddress() {
  const words = new URLSearchParams(location.hash.slice(1));
  const kind =
    kinds.find(({ noun }) => words.has(noun)) ??
    kinds.find(({ noun }) => noun === words.get("list")) ??
    kinds[0];
  const number = words.get(kind.noun);
  const open = kind.parts.get(/^\d+$/.test(number) ? Number(number) : number);
  // A site may have the id of one of its points, and stands before them.
  const point = open?.members.findLast((point) => names[point] === words.get("point"));
  const plain = PLAIN.map((key) => [key, words.get(key) ?? undefined]);
  return { kind, open, point, ...Object.fromEntries(plain) };
}

// A step that `continues` the last, as typing does, gets no entry of its own in the history.
export function remember(state, continues) {
  const { kind, open, point } = state;
  const words = [
    open ? [kind.noun, open.number] : ["list", kind === kinds[0] ? undefined : kind.noun],
    ["point", names[point]],
    ...PLAIN.map((key) => [key, state[key]]),
  ];
  const hash = `#${new URLSearchParams(words.filter(([, word]) => word !== undefined))}`;
  if (hash !== (location.hash || "#"))
    history[continues ? "replaceState" : "pushState"](0, "", hash);
}
