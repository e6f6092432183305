import "./ui/tokens.css";
import "./ui/base.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/app.tsx";
import { SHARED_SESSION } from "./app/paths.ts";
import { applyTheme } from "./app/theme.ts";
import { fitVisualViewport } from "./app/viewport.ts";
import { SIGN_IN_RETURN } from "./mcp/sign-in-return.ts";
import { followSignInLinks } from "./sign-in/access.ts";

applyTheme();
fitVisualViewport();
if (SHARED_SESSION === null && SIGN_IN_RETURN === null) followSignInLinks();

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root.");
createRoot(root).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
