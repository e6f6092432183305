/** Files as Playwright takes them. */

export function textFile(name, content, mimeType = "text/plain") {
  return { name, mimeType, buffer: Buffer.from(content) };
}

/** An image that is teal on its left and orange on its right. Noise makes it large. */
export async function drawn(page, name, width, height, { noisy = false } = {}) {
  const mimeType = name.endsWith(".png") ? "image/png" : "image/jpeg";
  const address = await page.evaluate(
    ({ width, height, mimeType, noisy }) => {
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      const context = canvas.getContext("2d");
      for (const [half, colour] of ["teal", "orange"].entries()) {
        context.fillStyle = colour;
        context.fillRect((half * width) / 2, 0, width / 2, height);
      }
      for (let y = 0; noisy && y < height; y += 1) {
        const row = crypto.getRandomValues(new Uint8ClampedArray(4 * width));
        context.putImageData(new ImageData(row, width), 0, y);
      }
      return canvas.toDataURL(mimeType);
    },
    { width, height, mimeType, noisy },
  );
  return { name, mimeType, buffer: Buffer.from(address.split(",")[1], "base64") };
}

/** A JPEG as a phone held upright saves it: on its side, with EXIF that says to turn it clockwise. */
export function heldUpright({ buffer, ...file }) {
  const exif = Buffer.from(
    "ffe1 0022 457869660000 4d4d002a00000008 0001 0112 0003 00000001 00060000 00000000".replaceAll(
      " ",
      "",
    ),
    "hex",
  );
  return { ...file, buffer: Buffer.concat([buffer.subarray(0, 2), exif, buffer.subarray(2)]) };
}

/** One red pixel, in a format that browsers read and models do not. */
export const BITMAP = {
  name: "dot.bmp",
  mimeType: "image/bmp",
  buffer: Buffer.from("424d1e000000000000001a0000000c00000001000100010018000000ff00", "hex"),
};
