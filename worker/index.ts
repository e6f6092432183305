import { app } from "./http/app.ts";

export { OperatorObject } from "./operator/operator-object.ts";
export { SessionObject } from "./session/session-object.ts";

export default app;
