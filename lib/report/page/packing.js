// Reads the numbers that lib/report/packing.c writes.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const DIGIT_VALUES = Int8Array.from({ length: 128 }, (_, code) =>
  DIGITS.indexOf(String.fromCharCode(code)),
);
const DIGIT_BASE = 32;

export class Unpacker {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
    this.position = 0;
  }

  get isAtEnd() {
    return this.position >= this.text.length;
  }

  number() {
    let number = 0;
    for (let scale = 1; ; scale *= DIGIT_BASE) {
      const digit = DIGIT_VALUES[this.text.charCodeAt(this.position++)];
      number += (digit % DIGIT_BASE) * scale;
      if (digit < DIGIT_BASE) return number;
    }
  }

  signed() {
    const zigzag = this.number();
    return zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
  }
}
