import { afterEach } from "vitest";
import { startAfresh } from "./api.ts";

afterEach(startAfresh);
