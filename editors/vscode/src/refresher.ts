import { setTimeout as sleep } from "node:timers/promises";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import { messageOf } from "./errors";

const LONGEST_REST = 300;

/** Runs a job on demand, one at a time. Demands made meanwhile become one more run, so typing builds no queue. */
export class Refresher {
  private isRunning = false;
  private isStale = false;

  constructor(
    private readonly job: () => Promise<void>,
    private readonly onError: (message: string) => void,
  ) {}

  request(): void {
    this.isStale = true;
    if (!this.isRunning) void this.run();
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    while (this.isStale) {
      this.isStale = false;
      const start = Date.now();
      try {
        await this.job();
      } catch (error) {
        // The edit that outdated the request also asks for the next run.
        const isOutdated = error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified;
        if (!isOutdated) this.onError(messageOf(error));
      }
      // A slow job takes at most half the time, and leaves the rest to diagnostics and completion.
      await sleep(Math.min(Date.now() - start, LONGEST_REST));
    }
    this.isRunning = false;
  }
}
