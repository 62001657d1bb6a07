/** Unpacks what `web/packing.py` packed. */

/** @typedef {{step: number, data: string}} Packed */

/** @param {Packed} packed */
export async function unpack({ step, data }) {
  const text = atob(data);
  const deflated = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) deflated[i] = text.charCodeAt(i);
  const stream = new Response(deflated).body?.pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());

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
