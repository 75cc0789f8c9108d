import type { Label, Progress } from "./gen/index.interlock.v1.js";

/** The labels that any reply has listed. Replies come in any order, so only one in doubt gives way. */
export class Labels {
  readonly #byName = new Map<string, Label>();

  learn(progress: Progress | undefined): void {
    for (const label of progress?.labels ?? []) {
      const known = this.#byName.get(label.name);
      if (!known || (known.inDoubt && !label.inDoubt)) this.#byName.set(label.name, label);
    }
  }

  copy(): Map<string, Label> {
    return new Map(this.#byName);
  }
}
