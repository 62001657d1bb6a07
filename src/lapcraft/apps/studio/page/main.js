/** Starts the studio. Each room has `ROOM/view.js`, which exports `mount`, and `ROOM/ROOM.css`. */

import { App } from "./app.js";

new App();
