/** Unpacks what `view/web/packing.py` packed. */

/** @typedef {{step: number, data: string}} Packed */
/** @typedef {{whole: boolean, data: string}} PackedArray */

/** @param {Packed} packed */
async function unpack({ step, data }) {
  const words = await wordsOf(data);
  const values = new Float64Array(words.length);
  let steps = 0;
  for (let i = 0; i < words.length; i++) {
    steps += (words[i] >>> 1) ^ -(words[i] & 1);
    values[i] = steps * step;
  }
  return values;
}

/** @param {PackedArray} packed */
export async function unpackExactly({ whole, data }) {
  const words = await wordsOf(data);
  return whole ? words : new Float64Array(new Float32Array(words.buffer));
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
async function wordsOf(base64) {
  const bytes = await inflate(base64);
  const count = bytes.length / 4;
  const words = new Int32Array(count);
  for (let i = 0; i < count; i++) {
    for (let byte = 0; byte < 4; byte++) words[i] |= bytes[byte * count + i] << (8 * byte);
  }
  return words;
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
