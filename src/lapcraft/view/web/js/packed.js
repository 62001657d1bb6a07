/** Unpacks what `view/web/packing.py` packed. */

/** @typedef {{step: number, data: string}} Packed */

/** @param {Packed} packed */
export async function unpack({ step, data }) {
  const bytes = await inflate(data);
  const count = bytes.length / 4;
  const values = new Float64Array(count);
  let steps = 0;
  for (let i = 0; i < count; i++) {
    let unsigned = 0;
    for (let byte = 0; byte < 4; byte++) unsigned |= bytes[byte * count + i] << (8 * byte);
    steps += (unsigned >>> 1) ^ -(unsigned & 1);
    values[i] = steps * step;
  }
  return values;
}

/**
 * @template {string} Name
 * @param {Record<Name, Packed>} packs
 */
export async function unpackAll(packs) {
  const entries = Object.entries(packs).map(async ([name, pack]) => [name, await unpack(pack)]);
  return /** @type {Record<Name, Float64Array>} */ (Object.fromEntries(await Promise.all(entries)));
}

/** @param {string} base64 */
async function inflate(base64) {
  const text = atob(base64);
  const deflated = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) deflated[i] = text.charCodeAt(i);
  const { readable, writable } = new DecompressionStream("deflate");
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  writer.write(deflated);
  writer.close();

  const chunks = [];
  for (let read = await reader.read(); !read.done; read = await reader.read())
    chunks.push(read.value);
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let filled = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  return bytes;
}
