import { execFileSync } from "node:child_process";

/**
 * Builds the server.
 * @param {string[]} flags more arguments for `cargo build`
 * @returns {string} the path of the program, wherever Cargo is set to put it
 */
export function buildServer(flags) {
  const build = ["build", "--locked", "--bin", "cyclens", "--message-format=json-render-diagnostics", ...flags];
  const options = { cwd: import.meta.dirname, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] };
  const messages = execFileSync("cargo", build, options).trim().split("\n");
  return messages.map((line) => JSON.parse(line)).find((message) => message.target?.kind.includes("bin")).executable;
}
