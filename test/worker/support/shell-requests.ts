/** Valid bodies, queries and path parameters for the tests that visit every route. */
export default [
  [/shell\/commands$/, { body: { command: "true" } }],
  [/shell\/interrupt$/, { body: { command_generation: 1 } }],
  [/shell\/input$/, { body: { data: "y" } }],
  [/shell\/resize$/, { body: { cols: 80, rows: 24 } }],
];
