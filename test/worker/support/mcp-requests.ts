const entry = { transport: "stdio", command: "notes-server" };

/** Valid bodies, queries and path parameters for the tests that visit every route. */
export default [
  [/post .*mcp-servers$/, { body: { name: "notes", entry } }],
  [/mcp-servers\/\{name\}/, { param: "notes", body: {} }],
  [/mcp-test$/, { body: { entry } }],
  [/mcp-oauth\/complete$/, { body: { state: "made-up", code: "code" } }],
  [/\/trust$/, { query: "?directory=/work", body: { directory: "/work", digest: "0" } }],
];
