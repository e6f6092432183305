import { script } from "../support/follower.ts";

/** What a person, and the agent, do with the document in the context pane. */

export const editorOf = ({ page }) => page.getByRole("textbox", { name: "Document", exact: true });
export const linesOf = (tab) => editorOf(tab).locator(".cm-line").allInnerTexts();

export const editing = (old_string, new_string) => ({
  tool: { name: "assistant_document_edit", args: { edits: [{ old_string, new_string }] } },
});

export const agentEdits = (session, ...edit) => session.turn(script(editing(...edit)));

export async function agentReads(session) {
  const { text } = await session.turn(script({ tool: { name: "assistant_context" } }));
  return JSON.parse(text).document?.text;
}

export async function typeAtEnd(tab, text) {
  await editorOf(tab).press("Control+End");
  await tab.page.keyboard.insertText(text);
}

export async function openFile(tab, path) {
  await tab.button("Open a file from the working directory").click();
  await tab.page.getByLabel("File name").fill(path);
  await tab.page.getByRole("option", { name: path }).first().click();
  await tab.page.getByRole("dialog").waitFor({ state: "detached" });
}

export async function pressShare(tab) {
  await tab.button("Share").click();
  await tab.page.getByText("The agent can read and edit this.").waitFor();
}
