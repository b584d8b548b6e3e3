// Formats numbers and names. Nothing here depends on the browser's locale.
//
// formatValue() and formatShare() follow cli/support/units.c, so that the page and the text report
// show the same digits. Both are tested against tests/unit/units_examples.h. The page differs only
// in its typography: an en dash for an absent value, and the micro sign in place of "u".
"use strict";

const ABSENT = "\u2013";

const RIGHT_TO_LEFT =
  "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]+";
const RIGHT_TO_LEFT_RUN = new RegExp(`(${RIGHT_TO_LEFT}(?: +${RIGHT_TO_LEFT})*)`, "u");

const UNIT_SCALES = {
  ns: [1000, [" ns", " \u00b5s", " ms", " s"]],
  bytes: [1024, [" B", " KiB", " MiB", " GiB", " TiB"]],
  items_per_second: [1000, ["/s", " k/s", " M/s", " G/s", " T/s"]],
  bytes_per_second: [1024, [" B/s", " KiB/s", " MiB/s", " GiB/s", " TiB/s"]],
  hertz: [1000, [" Hz", " kHz", " MHz", " GHz"]],
  kelvin: [1000, [" K"]],
  watts: [1000, [" W"]],
  volts: [1000, [" V"]],
  amps: [1000, [" A"]],
};

// Like printf's %.*f, which rounds an exact tie to the even digit. toFixed() rounds it up.
function fixed(value, decimals) {
  const isTie = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  const scale = 10 ** decimals;
  return (isTie ? (2 * Math.round((value * scale) / 2)) / scale : value).toFixed(decimals);
}

// Like printf's %.2g.
function twoDigits(value) {
  const [digits, exponent] = value.toExponential(1).split("e");
  if (exponent >= -4 && exponent < 2) return String(Number(value.toPrecision(2)));
  return `${Number(digits)}e${exponent[0]}${exponent.slice(1).padStart(2, "0")}`;
}

function threeDigits(value) {
  const size = Math.abs(value);
  if (size >= 1e6 || (size !== 0 && size < 0.01)) return twoDigits(value);
  return fixed(value, size === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
}

function formatScaled(value, step, suffixes) {
  let index = 0;
  while (index < suffixes.length - 1 && Math.abs(value) >= 999.5) {
    value /= step;
    index++;
  }
  const digits = index === 0 && Number.isInteger(value) ? String(value) : threeDigits(value);
  return digits + suffixes[index];
}

function formatCount(count) {
  const whole = Math.round(Math.abs(count));
  if (whole >= 1000 && whole < 1e6) return formatExact(Math.sign(count) * whole);
  return formatScaled(count, 1000, ["", " k", " M", " G", " T"]);
}

// `unit` is the name of a counter's unit.
function formatValue(value, unit) {
  if (value === null) return ABSENT;
  if (unit === "percent") return fixed(value, 1) + "%";
  if (unit === "ratio" && Math.abs(value) < 1000) return threeDigits(value);
  return unit in UNIT_SCALES ? formatScaled(value, ...UNIT_SCALES[unit]) : formatCount(value);
}

function formatTime(ns) {
  return formatValue(ns, "ns");
}

function formatBytes(bytes) {
  return formatValue(bytes, "bytes");
}

function formatItems(count) {
  return formatValue(count, "items");
}

// Formats a fraction as a percentage. A small share is never rounded to zero.
function formatShare(share) {
  if (share === null) return ABSENT;
  if (share > 0 && share < 0.0005) return "<0.1%";
  return fixed(share * 100, Math.abs(share) < 0.9995 ? 1 : 0) + "%";
}

// Gives all digits of a whole number, or nine of any other, with commas between the thousands.
function formatExact(value) {
  const text = Number.isInteger(value) ? String(value) : String(Number(value.toPrecision(9)));
  return text.replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

// Labels a tick of a time axis, with enough decimals to tell it from the next, `step` later.
function formatTick(ns, step, largest) {
  const power = Math.min(3, Math.max(0, Math.floor(Math.log10(largest) / 3)));
  const scale = 1000 ** power;
  const digits = Math.max(0, Math.ceil(-Math.log10(step / scale) - 1e-9));
  return ns === 0 ? "0" : `${(ns / scale).toFixed(digits)} ${["ns", "\u00b5s", "ms", "s"][power]}`;
}

// Returns the smallest of 1, 2, 5, 10, 20 ... that is at least `least`.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * [1, 2, 5, 10].find((factor) => power * factor >= least);
}

// Shows control characters, line separators and direction marks as escapes.
function escapeControls(text) {
  const controls = /[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;
  return text.replace(controls, (character) => {
    const hex = character.charCodeAt(0).toString(16);
    return hex.length <= 2 ? "\\x" + hex.padStart(2, "0") : "\\u" + hex.padStart(4, "0");
  });
}

// Splits a text so that the odd parts are its runs of right-to-left words. Unless such a run is
// isolated, a number after it is drawn before it.
function splitRightToLeft(text) {
  return text.split(RIGHT_TO_LEFT_RUN);
}

// Isolates those runs, for a canvas or an attribute. element() does the same with markup.
function isolate(text) {
  const parts = splitRightToLeft(text).map((part, at) => (at % 2 ? `\u2067${part}\u2069` : part));
  return parts.length > 1 ? "\u200e" + parts.join("") : text;
}

// Orders texts as strverscmp() does: by code units, with runs of digits as numbers.
function compareNames(first, second) {
  let at = 0;
  while (at < first.length && first[at] === second[at]) at++;
  while (at > 0 && /\d/.test(first[at - 1])) at--;
  const [a, b] = [first, second].map((text) => /^[1-9]\d*/.exec(text.slice(at))?.[0].length);
  return (a && b && a - b) || (first < second ? -1 : first > second ? 1 : 0);
}

function plural(count, noun) {
  return `${formatExact(count)} ${noun}${count === 1 ? "" : "s"}`;
}
