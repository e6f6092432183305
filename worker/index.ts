import { app } from "./app.ts";

export { OperatorObject } from "./operator-object.ts";
export { SessionObject } from "./session-object.ts";

export default app;
