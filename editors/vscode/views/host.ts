// A view's line to the extension.

import type { Remember } from "../shared/messages";

const host = acquireVsCodeApi<object>();

/** Starts listening, and gives the function that sends. */
export function connect<Incoming extends { type: string }, Outgoing>(
  receive: (message: Incoming) => void,
): (message: Outgoing) => void {
  window.addEventListener("message", ({ data }: MessageEvent<Incoming | Remember>) => {
    if ("state" in data) remember(data.state);
    else receive(data);
  });
  return (message) => host.postMessage(message);
}

/** Adds to what comes back after a reload. The view and the extension each have their own keys. */
export function remember(state: object): void {
  host.setState({ ...host.getState(), ...state });
}

export function remembered(): object {
  return host.getState() ?? {};
}
