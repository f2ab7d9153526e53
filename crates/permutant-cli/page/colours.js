// The colour of a piece, and an ink that can be read on it.

/** @param {number[]} colour */
export const css = (colour) => `rgb(${colour.map(Math.round)})`;

/**
 * @param {number} hue In degrees.
 * @param {number} saturation
 * @param {number} lightness
 */
export function hsl(hue, saturation, lightness) {
  const reach = saturation * Math.min(lightness, 1 - lightness);
  return [0, 8, 4].map((offset) => {
    const phase = (offset + hue / 30) % 12;
    return 255 * (lightness - reach * Math.max(-1, Math.min(phase - 3, 9 - phase, 1)));
  });
}

/** @param {{colour: number[] | null, rank: number}} piece */
export const colourOf = ({ colour, rank }) => colour ?? hsl(205 + 200 * rank, 0.78, 0.77);

/**
 * Whether each label has a colour of its own.
 * @param {import("./api.js").Figure} figure
 */
export const isColourCoded = ({ labels }) =>
  labels.every(({ colour }) => colour) &&
  new Set(labels.map(({ colour }) => `${colour}`)).size === labels.length;

/**
 * Black or white. One of them always has a contrast of 4.5 or more, as WCAG measures it.
 * @param {number[]} colour
 */
export function inkOn(colour) {
  const [red, green, blue] = colour.map((value) =>
    value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4,
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000" : "#fff";
}
