// A view's line to the extension.

import type { Remember } from "../shared/messages";

/** Starts listening, and gives the function that sends. */
export function connect<Incoming extends { type: string }, Outgoing>(
  receive: (message: Incoming) => void,
): (message: Outgoing) => void {
  const host = acquireVsCodeApi();
  window.addEventListener("message", ({ data }: MessageEvent<Incoming | Remember>) => {
    if ("state" in data) host.setState(data.state);
    else receive(data);
  });
  return (message) => host.postMessage(message);
}
