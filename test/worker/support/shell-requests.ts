/** Valid bodies, queries and path parameters for the tests that visit every route. */
export default [];
