/** Runs before the studio's page, and watches its socket, keys and canvas. See `studio.py`. */

const probe = (window.probe = { topics: {}, paints: 0, driving: [], lagsMs: [] });
let socket, looking, pressedMs, awaited, applied;

probe.tell = (room, command, args) =>
  socket.send(JSON.stringify({ type: "ask", room, command, args }));

function hear({ data }) {
  if (typeof data !== "string") return readFrame(new Float32Array(data));
  const { type, room, topic, value } = JSON.parse(data);
  if (type === "looking") looking = room;
  if (type === "topic") probe.topics[`${room}.${topic}`] = value;
}

function readFrame(numbers) {
  const { header, columns } = probe.topics[`${looking}.cars`];
  applied = numbers[header.indexOf("input")];
  let driving = 0;
  for (let car = 0; car < numbers[header.indexOf("cars")]; car++) {
    driving += numbers[header.length + car * columns.length + columns.indexOf("ended")] === 0;
  }
  if (probe.driving.length < 10000) probe.driving.push(driving);
}

window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    socket = this;
    this.addEventListener("message", hear);
  }

  send(text) {
    if (pressedMs && !awaited) awaited = JSON.parse(text).args?.number;
    super.send(text);
  }
};

addEventListener("keydown", ({ timeStamp }) => ([pressedMs, awaited] = [timeStamp, 0]), true);

// A paint begins by clearing the canvas, and a task posted from it runs once the frame is rendered.
const { clearRect } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.clearRect = function (...box) {
  clearRect.apply(this, box);
  if (!this.canvas.matches(".live > canvas")) return;
  probe.paints++;
  probe.firstPaintMs ??= probe.driving.length ? Date.now() : undefined;
  if (!awaited || applied < awaited) return;
  const [beganMs, { port1, port2 }] = [pressedMs, new MessageChannel()];
  pressedMs = awaited = 0;
  port1.onmessage = () => probe.lagsMs.push(performance.now() - beganMs);
  port2.postMessage(null);
};
