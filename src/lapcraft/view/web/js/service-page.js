/** The page at a service's /docs: its OpenAPI document, and a way to try each route. */

import { button, element, groupName, radio, radioGroup } from "./dom.js";
import { card, pageData, showPage } from "./shell.js";

/**
 * @typedef {{description?: string, properties?: Record<string, Schema>}} Schema
 *
 * @typedef {object} Operation
 * @property {string} summary
 * @property {string} [description]
 * @property {unknown} [security]
 * @property {{content: Record<string, {examples: Record<string, {value: unknown}>}>}} [requestBody]
 *
 * @typedef {object} ServiceData made by `apps/serve/app.py`
 * @property {[string, string][]} facts
 * @property {object} api
 * @property {{title: string}} api.info
 * @property {Record<string, Record<string, Operation>>} api.paths
 * @property {{schemas: Record<string, Schema>}} api.components
 */

const JSON_TYPE = "application/json";
/** The query that goes with an example of this name. */
const QUERIES = new Map([
  ["table", "?api-version=2.0&details=true"],
  ["swagger", "?api-version=2.0&format=swagger"],
]);

const { facts, api } = /** @type {ServiceData} */ (pageData());
const key = element("input", { type: "password", autocomplete: "off", "aria-label": "Key" });

/**
 * @param {Schema} schema
 * @returns {HTMLElement[]} a term and its meaning for each field, however deep
 */
function fields({ properties = {} }, prefix = "") {
  return Object.entries(properties).flatMap(([name, field]) =>
    field.properties
      ? fields(field, `${name}.`)
      : [element("dt", {}, prefix + name), element("dd", {}, field.description ?? "")],
  );
}

/**
 * @param {string} title
 * @param {Schema} schema
 */
function fieldList(title, schema) {
  const list = element("dl", { class: "fields" }, ...fields(schema));
  return element("div", {}, element("h3", {}, title), list);
}

/**
 * @param {string} address
 * @param {RequestInit} request
 * @returns {Promise<[string, string]>} what happened, and the reply just as it came
 */
async function ask(address, request) {
  const began = performance.now();
  try {
    const response = await fetch(address, request);
    const text = await response.text();
    const took = `${(performance.now() - began).toFixed(0)} ms`;
    return [`${response.status} ${response.statusText} · ${took}`, text];
  } catch (error) {
    return ["No answer. Is the service still running?", String(error)];
  }
}

/**
 * @param {string} path
 * @param {string} method
 * @param {Operation} operation
 */
function routeCard(path, method, { summary, description, security, requestBody }) {
  const examples = Object.entries(requestBody?.content[JSON_TYPE].examples ?? {});
  const address = element("input", { type: "text", "aria-label": "Address", spellcheck: "false" });
  const body = element("textarea", { "aria-label": "Body", rows: "9", spellcheck: "false" });
  const status = element("p", { class: "note", role: "status" }, "The reply appears here.");
  const answer = element("pre", { tabindex: "0", "aria-label": "Reply" });

  const show = (/** @type {string} */ name, /** @type {unknown} */ value) => {
    address.value = path.replaceAll(/\{\w+\}/g, "any") + (QUERIES.get(name) ?? "");
    body.value = JSON.stringify(value ?? null, null, 1).replaceAll(/\n\s*/g, " ");
  };
  const group = groupName();
  const choices = examples.map(([name, { value }], number) => {
    const input = radio(group, number === 0, () => show(name, value));
    return { label: element("label", {}, input, name) };
  });
  show(examples[0]?.[0], examples[0]?.[1].value);

  const send = button("Send", "Send", async () => {
    /** @type {Record<string, string>} */
    const headers = security ? { authorization: `Bearer ${key.value}` } : {};
    if (requestBody) headers["content-type"] = JSON_TYPE;
    const request = { method, headers, body: requestBody ? body.value : null };
    // Relative, so that it also works under a proxy's prefix.
    [status.textContent, answer.textContent] = await ask(`.${address.value}`, request);
  });
  const forms = requestBody ? [radioGroup("Example", "segments", choices)] : [];
  const bar = element("div", { class: "asking" }, ...forms, address, send);
  const sent = element("div", {}, bar, ...(requestBody ? [body] : []));
  return card(
    `${method} ${path}`,
    description ? `${summary}. ${description}` : summary,
    element("div", { class: "pair route" }, sent, element("div", {}, status, answer)),
  );
}

const routes = Object.entries(api.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ path, method, operation })),
);
const { Readings, Answer } = api.components.schemas;
const keyCard = card(
  "Key",
  "LAPCRAFT_API_KEY, as the service was started with. This page does not store it.",
  element("div", { class: "asking" }, key),
);

showPage(
  "service",
  api.info.title,
  facts,
  ...(routes.some(({ operation }) => operation.security) ? [keyCard] : []),
  card(
    "Fields",
    element("a", { href: "openapi.json" }, "openapi.json"),
    element("div", { class: "pair" }, fieldList("Readings", Readings), fieldList("Answer", Answer)),
  ),
  ...routes.map(({ path, method, operation }) => routeCard(path, method.toUpperCase(), operation)),
);
