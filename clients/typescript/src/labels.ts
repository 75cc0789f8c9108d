import type { Label, Progress } from "./gen/index.interlock.v1.js";

/** The labels that any reply has listed. They only grow, so the order of replies does not matter. */
export class Labels {
  readonly #byName = new Map<string, Label>();

  learn(progress: Progress | undefined): void {
    for (const label of progress?.labels ?? []) this.#byName.set(label.name, label);
  }

  copy(): Map<string, Label> {
    return new Map(this.#byName);
  }
}
