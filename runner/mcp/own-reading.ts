import type { HarnessTraits } from "../../shared/catalogue.ts";
import { mcpFileOf, namesWrittenIn } from "./mcp-file.ts";

/**
 * Some agents start a project's `.mcp.json` servers by themselves, trusted or not. Where one can
 * be told not to, this is what to add to a request that opens a session in `directory`.
 */
export function withoutMcpFile(
  { skipsMcpFileBy }: HarnessTraits,
  directory: string,
): { _meta?: Record<string, unknown> } {
  if (!skipsMcpFileBy) return {};
  const names = namesWrittenIn(mcpFileOf(directory));
  if (names.length === 0) return {};
  const [first, ...rest] = skipsMcpFileBy;
  return {
    _meta: { [first]: rest.reduceRight<unknown>((inner, key) => ({ [key]: inner }), names) },
  };
}
