/** What the console and the command line both need in order to put a request before a person. */

/** Characters that could hide or reorder a part of what a person is asked to allow. */
export const INVISIBLE: RegExp = /(?![\n\t]|\r\n)[\p{Cc}\p{Cf}]/gu;

/** Nobody has read a request this soon. An answer that comes sooner was meant for the one before. */
export const READING_MS = 600;
